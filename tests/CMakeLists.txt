find_package(doctest REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS main.cpp reference/*.cpp support/*.cpp */*_test.cpp)
set_source_files_properties(main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
add_executable(vidweir_tests ${sources})
target_link_libraries(vidweir_tests PRIVATE vidweir_service libvidweir doctest::doctest PkgConfig::FFmpeg)
target_compile_definitions(vidweir_tests PRIVATE VIDWEIR_SOURCE="${PROJECT_SOURCE_DIR}" VIDWEIR_BUILD="${PROJECT_BINARY_DIR}")
target_compile_options(vidweir_tests PRIVATE -O1)
add_dependencies(vidweir_tests vidweir)

include(doctest)
set(properties TIMEOUT 900 ENVIRONMENT VIDWEIR_CACHE=${PROJECT_BINARY_DIR}/kernel-cache SKIP_REGULAR_EXPRESSION SKIPPED
               FAIL_REGULAR_EXPRESSION "test cases: +0 ")
doctest_discover_tests(vidweir_tests TEST_SPEC * --source-file-exclude=*/live/* PROPERTIES ${properties})
# These play video at its own rate, and would lose frames beside a test that keeps every core busy.
doctest_discover_tests(vidweir_tests TEST_SPEC * --source-file=*/live/* PROPERTIES ${properties} RUN_SERIAL ON)

if(VIDWEIR_BENCHMARK)
    add_subdirectory(benchmark)
endif()
