/* Converters on several threads at once, for ThreadSanitizer. */
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <vidweir.h>

static int invert_frames(vidweir_converter* converter, const vidweir_frame* input, const vidweir_frame* output) {
    for (int grey = 0; grey < 50; ++grey) {
        memset(input->planes[0], grey, (size_t)input->strides[0] * 480);
        if (vidweir_set_value(converter, "blur", "sigma", grey % 2 ? "1" : "0.9") != 0 ||
            vidweir_submit(converter, input, output) != 0 || vidweir_collect(converter) != 0 ||
            output->planes[0][0] != 255 - grey) {
            return -1;
        }
    }
    return 0;
}

static void* work(void* has_failed) {
    vidweir_converter* converter = vidweir_open("gray", 640, 480, "gray", 640, 480, "blur,invert", nullptr);
    vidweir_frame* input = converter ? vidweir_allocate_input(converter) : nullptr;
    vidweir_frame* output = input ? vidweir_allocate_output(converter) : nullptr;
    if (!output || invert_frames(converter, input, output) != 0) {
        (void)fprintf(stderr, "a thread failed: %s\n", vidweir_error());
        *(int*)has_failed = 1;
    }
    vidweir_free_frame(output);
    vidweir_free_frame(input);
    vidweir_close(converter);
    return nullptr;
}

int main() {
    constexpr int count = 4;
    pthread_t threads[count];
    int has_failed[count] = {0};
    int status = 0;
    for (int index = 0; index < count; ++index) {
        pthread_create(&threads[index], nullptr, work, &has_failed[index]);
    }
    for (int index = 0; index < count; ++index) {
        pthread_join(threads[index], nullptr);
        status |= has_failed[index];
    }
    return status;
}
