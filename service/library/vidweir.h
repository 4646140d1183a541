/* libvidweir: converts, scales and filters frames in the caller's memory.
 *
 * A function that fails returns NULL or -1, and vidweir_error() then says why. One thread at a time may use a
 * converter; separate converters work from separate threads. */
#ifndef VIDWEIR_H
#define VIDWEIR_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct vidweir_converter vidweir_converter;

/* Each plane's top row, and the bytes from a row to the one below. Neither need be aligned, and a stride may be
 * negative. The planes are FFmpeg's for the format; those that it does not have are ignored. */
typedef struct vidweir_frame {
    uint8_t* planes[4];
    ptrdiff_t strides[4];
} vidweir_frame;

typedef struct vidweir_rectangle {
    int x, y, width, height;
} vidweir_rectangle;

/* Formats have FFmpeg's names, such as "bgr0" and "nv12". What `filters` give is scaled to the output's size.
 * `filters` is chain text or its JSON form, and `options` are "name=value" strings that end with NULL. Both may be
 * NULL. The options are device, matrix, range, input_matrix, input_range, chroma and scale. */
vidweir_converter* vidweir_open(const char* input_format, int input_width, int input_height, const char* output_format,
                                int output_width, int output_height, const char* filters, const char* const* options);

/* Waits for the frames that are under way. NULL is ignored. */
void vidweir_close(vidweir_converter* converter);

/* Writes only the bytes of the output's rows, which must not overlap the input's. */
int vidweir_convert(vidweir_converter* converter, const vidweir_frame* input, const vidweir_frame* output);

/* For an output that holds the conversion of an earlier frame, from which `input` differs only within `damage`. The
 * output then equals a whole conversion. */
int vidweir_convert_damage(vidweir_converter* converter, const vidweir_frame* input, const vidweir_frame* output,
                           const vidweir_rectangle* damage, size_t count);

/* The same as vidweir_convert, in two halves. Up to 16 frames may be under way, and their memory must be left alone
 * until they are collected. vidweir_collect waits for the oldest. */
int vidweir_submit(vidweir_converter* converter, const vidweir_frame* input, const vidweir_frame* output);
int vidweir_collect(vidweir_converter* converter);

/* A frame in the memory that the device reaches fastest, which on a GPU is pinned. It may outlive the converter. */
vidweir_frame* vidweir_allocate_input(vidweir_converter* converter);
vidweir_frame* vidweir_allocate_output(vidweir_converter* converter);
void vidweir_free_frame(vidweir_frame* frame);

/* Each takes effect from the next frame, and changes nothing if it fails. `filter` is an id, which by default is the
 * filter's type; `value` is written as in chain text. */
int vidweir_set_filters(vidweir_converter* converter, const char* filters);
int vidweir_set_value(vidweir_converter* converter, const char* filter, const char* name, const char* value);

/* Copies a picture of R, G, B and unmultiplied alpha bytes, which "overlay=NAME" then shows. */
int vidweir_set_picture(vidweir_converter* converter, const char* name, const uint8_t* pixels, int width, int height,
                        ptrdiff_t stride);

/* What measuring filters found in the frame that was finished last: a JSON object, with each result under its filter's
 * id. It lasts until the next call with this converter. */
const char* vidweir_results(vidweir_converter* converter);

/* Why this thread's last failed call failed. It lasts until the thread's next failure. */
const char* vidweir_error(void);

#ifdef __cplusplus
}
#endif

#endif
