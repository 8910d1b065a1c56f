# Two components: `runtime` is for users, and `development` for programs that use the library. No
# installed file names the prefix, so it can be chosen at installation, and moved afterwards.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

install(TARGETS burnish_shared burnish_static EXPORT burnish
        LIBRARY COMPONENT runtime NAMELINK_COMPONENT development
        ARCHIVE COMPONENT development
        INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(DIRECTORY include/ TYPE INCLUDE COMPONENT development)
install(FILES README.md CHANGELOG.md TYPE DOC COMPONENT runtime)
install(FILES LICENSE TYPE DOC RENAME copyright COMPONENT runtime)
install(DIRECTORY docs examples media TYPE DOC COMPONENT runtime PATTERN "render_*" EXCLUDE)

set(package_folder "${CMAKE_INSTALL_LIBDIR}/cmake/burnish")
install(EXPORT burnish NAMESPACE burnish:: FILE targets.cmake DESTINATION "${package_folder}"
        COMPONENT development)
write_basic_package_version_file(burnish-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/burnish-config.cmake cmake/dependencies.cmake
              "${PROJECT_BINARY_DIR}/burnish-config-version.cmake"
        DESTINATION "${package_folder}" COMPONENT development)

# `pkg-config --static` would ask for a static FFmpeg too, so the archive has a file of its own.
file(RELATIVE_PATH headers "${CMAKE_INSTALL_FULL_LIBDIR}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
function(install_pkg_config name requires libs)
  configure_file(cmake/burnish.pc.in "${name}.pc" @ONLY)
  install(FILES "${PROJECT_BINARY_DIR}/${name}.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig"
          COMPONENT development)
endfunction()
list(JOIN BURNISH_FFMPEG_PARTS ", " ffmpeg)
string(REPLACE ">=" " >= " ffmpeg "${ffmpeg}")
set(others "-lOpenCL -pthread -lm")
install_pkg_config(burnish "libavutil\nRequires.private: ${ffmpeg}"
                   "-lburnish\nLibs.private: ${others}")
install_pkg_config(burnish-static "${ffmpeg}" "-l:libburnish.a ${others}")

if(NOT BURNISH_COMMAND)
  return()
endif()

# A link of its own, since CMake pads the search path of a program that it will patch with empty
# entries, and those would make build/burnish load libraries from the current folder.
add_executable(burnish_installed)
target_link_libraries(burnish_installed PRIVATE burnish_command burnish_player)
set_target_properties(burnish_installed PROPERTIES OUTPUT_NAME burnish BUILD_WITH_INSTALL_RPATH ON
                      RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/installed")
# The loader looks in /usr by itself.
if(BUILD_SHARED_LIBS AND NOT CMAKE_INSTALL_PREFIX STREQUAL "/usr")
  file(RELATIVE_PATH libraries "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}")
  set_property(TARGET burnish_installed APPEND PROPERTY INSTALL_RPATH "$ORIGIN/${libraries}")
endif()
install(TARGETS burnish_installed COMPONENT runtime)
install(FILES src/completion.bash RENAME burnish COMPONENT runtime
        DESTINATION "${CMAKE_INSTALL_DATADIR}/bash-completion/completions")

if(NOT CMAKE_CROSSCOMPILING)
  add_custom_command(OUTPUT burnish.1.gz DEPENDS burnish VERBATIM
                     COMMAND burnish --man-page > burnish.1
                     COMMAND gzip -9nf burnish.1)
  add_custom_target(burnish_man_page ALL DEPENDS burnish.1.gz)
  install(FILES "${PROJECT_BINARY_DIR}/burnish.1.gz" DESTINATION "${CMAKE_INSTALL_MANDIR}/man1"
          COMPONENT runtime)
endif()
