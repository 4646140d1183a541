find_package(doctest REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS main.cpp reference/*.cpp support/*.cpp */*_test.cpp)
add_executable(vidweir_tests ${sources})
target_link_libraries(vidweir_tests PRIVATE vidweir_service doctest::doctest PkgConfig::FFmpeg)
target_compile_options(vidweir_tests PRIVATE -O1)
add_dependencies(vidweir_tests vidweir)

include(doctest)
doctest_discover_tests(vidweir_tests PROPERTIES TIMEOUT 900 ENVIRONMENT VIDWEIR_CACHE=${PROJECT_BINARY_DIR}/kernel-cache)

if(VIDWEIR_BENCHMARK)
    add_subdirectory(benchmark)
endif()
