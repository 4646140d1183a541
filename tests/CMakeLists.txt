find_package(doctest REQUIRED)
if(NOT VIDWEIR_SANITIZE)
    add_compile_options($<$<CONFIG:Release>:-O1>)
endif()
add_compile_definitions(VIDWEIR_SOURCE="${PROJECT_SOURCE_DIR}" VIDWEIR_BUILD="${PROJECT_BINARY_DIR}"
                        VIDWEIR_SANITIZE="${VIDWEIR_SANITIZE}")

# Starts and watches programs, for the tests, the soak and the benchmark.
file(GLOB sources CONFIGURE_DEPENDS rig/*.cpp)
add_library(vidweir_rig STATIC ${sources})
target_link_libraries(vidweir_rig PUBLIC vidweir_support nlohmann_json::nlohmann_json)
add_dependencies(vidweir_rig vidweir)

add_library(vidweir_parsers STATIC fuzz/parsers.cpp)
target_link_libraries(vidweir_parsers PUBLIC vidweir_service vidweir_rig)
if(VIDWEIR_SANITIZE MATCHES fuzzer)
    add_executable(vidweir_fuzz fuzz/target.cpp)
    target_link_libraries(vidweir_fuzz PRIVATE vidweir_parsers -fsanitize=fuzzer)
endif()

add_library(faulty_opencl MODULE faults/faulty_opencl.cpp)
target_include_directories(faulty_opencl PRIVATE ${OpenCL_INCLUDE_DIRS})

file(GLOB sources CONFIGURE_DEPENDS soak/*.cpp)
add_executable(vidweir_soak ${sources})
target_link_libraries(vidweir_soak PRIVATE vidweir_rig)

# It is none of the product, and is slow under a sanitizer. As a library apart, it lends the product no unchecked template.
file(GLOB sources CONFIGURE_DEPENDS reference/*.cpp)
add_library(vidweir_reference SHARED ${sources})
target_link_libraries(vidweir_reference PRIVATE nlohmann_json::nlohmann_json PkgConfig::FFmpeg)
target_compile_options(vidweir_reference PRIVATE -O1 -fno-sanitize=all -fno-semantic-interposition)
target_link_options(vidweir_reference PRIVATE LINKER:-Bsymbolic-functions)

file(GLOB sources CONFIGURE_DEPENDS main.cpp support/*.cpp */*_test.cpp)
set_source_files_properties(main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
add_executable(vidweir_tests ${sources})
target_link_libraries(vidweir_tests PRIVATE vidweir_parsers libvidweir vidweir_reference doctest::doctest PkgConfig::FFmpeg)
add_dependencies(vidweir_tests faulty_opencl vidweir_soak)

# Other builds optimise these less than the headers.
if(VIDWEIR_SANITIZE)
    vidweir_reuse_headers(vidweir_rig vidweir_parsers vidweir_soak vidweir_tests)
endif()

include(doctest)
set(properties TIMEOUT 900 ENVIRONMENT VIDWEIR_CACHE=${PROJECT_BINARY_DIR}/kernel-cache SKIP_REGULAR_EXPRESSION SKIPPED
               FAIL_REGULAR_EXPRESSION "test cases: +0 ")
doctest_discover_tests(vidweir_tests TEST_SPEC * --source-file-exclude=*/live/* PROPERTIES ${properties})
# These play video at its own rate, and would lose frames beside a test that keeps every core busy.
list(APPEND properties RUN_SERIAL ON LABELS live)
doctest_discover_tests(vidweir_tests TEST_SPEC * --source-file=*/live/* PROPERTIES ${properties})
add_test(NAME "a minute's soak" COMMAND vidweir_soak 1)
set_tests_properties("a minute's soak" PROPERTIES ${properties})
