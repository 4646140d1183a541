/* Converts a frame before, during and after the loss of the device, and prints what comes of each try. */
#include <stdio.h>
#include <string.h>
#include <vidweir.h>

static void convert(vidweir_converter* converter, const vidweir_frame* input, const vidweir_frame* output) {
    output->planes[0][0] = 0;
    if (vidweir_convert(converter, input, output) == 0) {
        printf("%d;", output->planes[0][0]);
    } else {
        printf("%s;", strstr(vidweir_error(), "device failed") ? "failed" : vidweir_error());
    }
}

int main() {
    vidweir_converter* converter = vidweir_open("gray", 64, 48, "gray", 64, 48, "invert", nullptr);
    vidweir_frame* input = vidweir_allocate_input(converter);
    vidweir_frame* output = vidweir_allocate_output(converter);
    input->planes[0][0] = 55;
    convert(converter, input, output);

    (void)fclose(fopen("lost", "w"));
    convert(converter, input, output);
    convert(converter, input, output);
    (void)remove("lost");

    vidweir_converter* later = vidweir_open("gray", 64, 48, "gray", 64, 48, "invert", nullptr);
    convert(later, input, output);
    convert(converter, input, output);
    vidweir_close(later);
    vidweir_close(converter);
    vidweir_free_frame(output);
    vidweir_free_frame(input);
}
