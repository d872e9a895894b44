include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_directory ${CMAKE_INSTALL_LIBDIR}/cmake/gatelang)
install(TARGETS gatelang_cli)
install(TARGETS gatelang gatelang_c gatelang_lang gatelang_stdlib gatelang_runtime
  EXPORT gatelang INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY api/include/ embed/c/include/ runtime/include/ TYPE INCLUDE)
install(EXPORT gatelang NAMESPACE gatelang:: FILE gatelang-targets.cmake DESTINATION ${package_directory})
write_basic_package_version_file(gatelang-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/gatelang-config.cmake ${PROJECT_BINARY_DIR}/gatelang-config-version.cmake
  DESTINATION ${package_directory})

file(RELATIVE_PATH PREFIX_FROM_PKGCONFIG ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
configure_file(embed/c/gatelang.pc.in gatelang.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/gatelang.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The Gatelang maintainers")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libfmt-dev, libre2-dev, libpcre2-dev, libutf8proc-dev, libmd4c-dev")
include(CPack)
