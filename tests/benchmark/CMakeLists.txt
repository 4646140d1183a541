pkg_check_modules(Zimg REQUIRED IMPORTED_TARGET zimg)
find_library(YUV_LIBRARY yuv REQUIRED)
# Debian ships OpenCV's CMake package only with all of its modules.
find_path(OPENCV_HEADERS opencv2/imgproc.hpp PATH_SUFFIXES opencv4 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(vidweir_benchmark ${sources})
target_include_directories(vidweir_benchmark SYSTEM PRIVATE ${OPENCV_HEADERS})
target_link_libraries(vidweir_benchmark PRIVATE vidweir_rig vidweir_stream libvidweir CLI11::CLI11 PkgConfig::FFmpeg PkgConfig::Zimg ${YUV_LIBRARY} opencv_core
                                                opencv_imgproc opencv_calib3d)
if(VIDWEIR_SANITIZE)
    # Such a build times nothing, and only shows that this compiles.
    target_compile_options(vidweir_benchmark PRIVATE -O0 -fno-sanitize=all)
endif()
target_compile_definitions(vidweir_benchmark PRIVATE VIDWEIR_SOURCE="${PROJECT_SOURCE_DIR}")

