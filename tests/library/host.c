/* A host that is particular about its process. It prints what the library has disturbed, which should be nothing. */
#include <locale.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>
#include <vidweir.h>

static void on_signal(int number) {
    (void)number;
}

static void* use_library(void* filters) {
    vidweir_converter* converter = vidweir_open("gray", 64, 48, "gray", 64, 48, filters, nullptr);
    vidweir_frame* input = converter ? vidweir_allocate_input(converter) : nullptr;
    vidweir_frame* output = input ? vidweir_allocate_output(converter) : nullptr;
    const int has_failed = !output || vidweir_convert(converter, input, output) != 0;
    if (has_failed != (strstr(filters, "broken") != nullptr)) {
        printf("%s: %s\n", (const char*)filters, vidweir_error());
    }
    vidweir_free_frame(output);
    vidweir_free_frame(input);
    vidweir_close(converter);
    return nullptr;
}

int main() {
    if (!setlocale(LC_ALL, "de_DE.UTF-8")) {
        puts("there is no German locale");
    }
    (void)signal(SIGTERM, on_signal);
    (void)signal(SIGSEGV, on_signal);
    (void)signal(SIGPIPE, SIG_IGN);
    struct sigaction before[SIGSYS + 1];
    for (int number = 1; number <= SIGSYS; ++number) {
        sigaction(number, nullptr, &before[number]);
    }

    char* chains[] = {"blur=1.5", "frequency", "custom=broken.cl"};
    pthread_t threads[3];
    for (int index = 0; index < 3; ++index) {
        pthread_create(&threads[index], nullptr, use_library, chains[index]);
    }
    for (int index = 0; index < 3; ++index) {
        pthread_join(threads[index], nullptr);
    }

    for (int number = 1; number <= SIGSYS; ++number) {
        struct sigaction now;
        if (sigaction(number, nullptr, &now) == 0 && now.sa_handler != before[number].sa_handler) {
            printf("the handler of signal %d has changed\n", number);
        }
    }
    if (strcmp(localeconv()->decimal_point, ",") != 0) {
        puts("the locale has changed");
    }
    /* If a driver's thread could take this, it would end the process. */
    sigset_t awaited;
    sigemptyset(&awaited);
    sigaddset(&awaited, SIGUSR1);
    pthread_sigmask(SIG_BLOCK, &awaited, nullptr);
    kill(getpid(), SIGUSR1);
    usleep(50000);
    return sigwaitinfo(&awaited, nullptr) != SIGUSR1;
}
