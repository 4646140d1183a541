import ctypes as c
library: c.CDLL = c.CDLL("libvidweir.so.0")
library.vidweir_open.restype, library.vidweir_error.restype = c.c_void_p, c.c_char_p
converter = c.c_void_p(library.vidweir_open(b"bgr0", 640, 480, b"yuv420p", 640, 480, b"invert", None))
bgrx, y, u, v = (c.create_string_buffer(size) for size in (640 * 480 * 4, 640 * 480, 320 * 240, 320 * 240))
Frame = c.c_ssize_t * 8  # Four planes, then their strides.
screen, video = Frame(c.addressof(bgrx), 0, 0, 0, 640 * 4), Frame(*map(c.addressof, (y, u, v)), 0, 640, 320, 320)
has_failed: bool = not converter or library.vidweir_convert(converter, screen, video) != 0
print(library.vidweir_error().decode() if has_failed else f"black inverts to {y.raw[0]}, {u.raw[0]}, {v.raw[0]}")
library.vidweir_close(converter)
