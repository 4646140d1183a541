#include <doctest/doctest.h>
#include <fmt/format.h>

#include "tests/rig/process.hpp"

namespace vidweir::testing {
namespace {

/// Installs into the folder, and returns shell text after which programs find the library there.
std::string install_into(const Folder& folder) {
    output_of(folder, "cmake --install '" VIDWEIR_BUILD "' --prefix \"$PWD/a prefix\" && ln -s 'a prefix' prefix");
    // A sanitized library needs its programs to be so too, and one that is not needs the runtime loaded first.
    const std::string sanitized =
        R"shell(export CFLAGS=-fsanitize=)shell" VIDWEIR_SANITIZE R"shell( ASAN_OPTIONS=detect_leaks=0:use_sigaltstack=0
cc() { command cc $CFLAGS "$@"; }; python3() { LD_PRELOAD="$(cc -print-file-name=libasan.so) libstdc++.so.6" command python3 "$@"; }; )shell";
    return (has(VIDWEIR_SANITIZE, "address") ? sanitized : "") +
           "export LD_LIBRARY_PATH=$(dirname $(find $PWD/prefix/ -name libvidweir.so)) source='" VIDWEIR_SOURCE
           "'; export PKG_CONFIG_PATH=$LD_LIBRARY_PATH/pkgconfig; ";
}

TEST_CASE("the manual's examples run against the installed library, which shows only its own symbols") {
    const Folder folder;
    const std::string setup = install_into(folder);
    const auto printed_by = [&](const std::string& command) { return output_of(folder, setup + command + " 2>&1"); };

    CHECK(printed_by("cc -std=c99 -Wall -Wpedantic -Werror -fsyntax-only prefix/include/vidweir.h") == "");
    CHECK(printed_by("cc -std=c23 -Wall -Wextra -Wpedantic -Werror \"$source/docs/examples/convert.c\" "
                     "$(pkg-config --cflags --libs vidweir) && ./a.out") == "desktop 16, window 235");
    CHECK(printed_by("python3 \"$source/docs/examples/convert.py\"") == "black inverts to 235, 128, 128");

    folder.write("CMakeLists.txt", R"(cmake_minimum_required(VERSION 4.4)
        project(user C)
        find_package(vidweir 0.1 REQUIRED)
        add_executable(user $ENV{source}/docs/examples/convert.c)
        target_link_libraries(user vidweir::vidweir))");
    CHECK(printed_by(
              "cmake -G Ninja -B made -DCMAKE_PREFIX_PATH=\"$PWD/a prefix\" >log && ninja -C made >log && made/user") ==
          "desktop 16, window 235");

    CHECK(printed_by("nm -D --defined-only $LD_LIBRARY_PATH/libvidweir.so | cut -d' ' -f3 | cut -c-8 | sort -u") ==
          "vidweir_");
    const std::string loaded = printed_by("ldd $LD_LIBRARY_PATH/libvidweir.so");
    CHECK(has(loaded, "libOpenCL"));
    CHECK_MESSAGE(!(has(loaded, "libav") || has(loaded, "libsw") || has(loaded, "x264")), loaded);
}

TEST_CASE("the library prints nothing and leaves signals and the locale alone, also while it compiles") {
    const Folder folder;
    folder.write("broken.cl", "INLINE Lanes broken(Lanes value) { return value + ; }\n");
    const Outcome outcome =
        run(folder, install_into(folder) +
                        "cc -pthread \"$source/tests/library/host.c\" $(pkg-config --cflags --libs vidweir) && "
                        "localedef -i de_DE -f UTF-8 ./de_DE.UTF-8 && LOCPATH=$PWD VIDWEIR_CACHE=$PWD/cache ./a.out");
    CHECK(outcome.status == 0);
    CHECK(outcome.output + outcome.errors == "");
}

TEST_CASE("converters and their frames outlast a lost device") {
    const Folder folder;
    CHECK(output_of(folder, install_into(folder) +
                                "cc \"$source/tests/library/survivor.c\" $(pkg-config --cflags --libs vidweir) && "
                                "LD_PRELOAD='" VIDWEIR_BUILD
                                "/libfaulty_opencl.so' ./a.out") == "200;failed;failed;200;200;");
}

}  // namespace
}  // namespace vidweir::testing
