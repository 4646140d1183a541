/* Turns a 1080p screen into 720p NV12, then converts only what has changed. */
#include <stdio.h>
#include <string.h>
#include <vidweir.h>

static void paint(const vidweir_frame* screen, vidweir_rectangle area, int grey) {
    for (int y = area.y; y < area.y + area.height; ++y) {
        memset(screen->planes[0] + y * screen->strides[0] + (ptrdiff_t)4 * area.x, grey, (size_t)4 * area.width);
    }
}

static int show_window(vidweir_converter* converter, const vidweir_frame* screen, const vidweir_frame* video) {
    const vidweir_rectangle all = {0, 0, 1920, 1080};
    paint(screen, all, 0);
    if (vidweir_convert(converter, screen, video) != 0) {
        return -1;
    }
    const vidweir_rectangle window = {300, 300, 64, 64};
    paint(screen, window, 255);
    if (vidweir_convert_damage(converter, screen, video, &window, 1) != 0) {
        return -1;
    }
    printf("desktop %d, window %d\n", video->planes[0][0], video->planes[0][220 * video->strides[0] + 220]);
    return 0;
}

int main() {
    const char* options[] = {"matrix=bt709", "scale=area", nullptr};
    vidweir_converter* converter = vidweir_open("bgr0", 1920, 1080, "nv12", 1280, 720, nullptr, options);
    vidweir_frame* screen = converter ? vidweir_allocate_input(converter) : nullptr;
    vidweir_frame* video = screen ? vidweir_allocate_output(converter) : nullptr;
    const int has_failed = !video || show_window(converter, screen, video) != 0;
    if (has_failed) {
        (void)fprintf(stderr, "%s\n", vidweir_error());
    }
    vidweir_free_frame(video);
    vidweir_free_frame(screen);
    vidweir_close(converter);
    return has_failed;
}
