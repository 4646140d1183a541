file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(libvidweir SHARED ${sources})
set_target_properties(libvidweir PROPERTIES OUTPUT_NAME vidweir EXPORT_NAME vidweir VERSION ${PROJECT_VERSION}
                      SOVERSION 0 PUBLIC_HEADER vidweir.h LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_link_libraries(libvidweir PRIVATE vidweir_compute)
# It is never unloaded, since a driver's threads cannot be stopped.
target_link_options(libvidweir PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map
                    LINKER:-z,nodelete)
if(NOT VIDWEIR_SANITIZE)
    target_link_options(libvidweir PRIVATE LINKER:-z,defs)
endif()

install(TARGETS libvidweir EXPORT vidweir-config INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT vidweir-config NAMESPACE vidweir:: DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/vidweir)

include(CMakePackageConfigHelpers)
write_basic_package_version_file(vidweir-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/vidweir-config-version.cmake DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/vidweir)

# Relative to the file itself, so that it holds for any prefix.
file(RELATIVE_PATH headers_from_here ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(vidweir.pc.in vidweir.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/vidweir.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
