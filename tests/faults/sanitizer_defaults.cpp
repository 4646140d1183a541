// Linked into every program of a sanitized build. Leaks within drivers and codecs are not ours to mend.

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" {

const char* __asan_default_options() {
    // Tests preload libraries and measure memory, and PoCL's compiler allocates a great deal and brings its own signal
    // stack. The leak check can crash on the thread-local storage of a driver that was loaded late.
    return "verify_asan_link_order=0:use_sigaltstack=0:intercept_tls_get_addr=0:quarantine_size_mb=2:"
           "malloc_context_size=10:max_malloc_fill_size=0:max_redzone=16:allocator_release_to_os_interval_ms=-1";
}

const char* __lsan_default_options() {
    return "print_suppressions=0";
}

const char* __lsan_default_suppressions() {
    return "leak:libLLVM\nleak:libclang-cpp\nleak:libpocl\nleak:libfontconfig\nleak:liboclgrind\nleak:libx265\n";
}

const char* __ubsan_default_options() {
    return "print_stacktrace=1";
}
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
