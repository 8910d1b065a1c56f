# `cpack` makes two packages: burnish, with the shared library, and libburnish-dev.
set(CPACK_GENERATOR DEB)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_PACKAGE_CONTACT "The Burnish authors")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE xz)

set(CPACK_DEBIAN_RUNTIME_PACKAGE_NAME burnish)
set(CPACK_DEBIAN_RUNTIME_PACKAGE_SECTION video)
set(CPACK_DEBIAN_RUNTIME_DESCRIPTION
    "Burnish cleans up film, tape, scans and webcams, on a GPU or on the CPU.")
set(CPACK_DEBIAN_RUNTIME_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS_PRIVATE_DIRS "${PROJECT_BINARY_DIR}")
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_RUNTIME_PACKAGE_DEPENDS "pocl-opencl-icd | opencl-icd")
if(BURNISH_PLAYER)
  string(APPEND CPACK_DEBIAN_RUNTIME_PACKAGE_DEPENDS ", fonts-dejavu-core")
endif()
set(CPACK_DEBIAN_RUNTIME_PACKAGE_SUGGESTS "bash-completion, ffmpeg")

set(CPACK_DEBIAN_DEVELOPMENT_PACKAGE_NAME libburnish-dev)
set(CPACK_DEBIAN_DEVELOPMENT_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_DEVELOPMENT_DESCRIPTION
    "The header, the static library, and the files for pkg-config and CMake.")
list(TRANSFORM BURNISH_FFMPEG_PARTS REPLACE "^([a-z]+).*" "\\1-dev" OUTPUT_VARIABLE needs)
list(JOIN needs ", " needs)
set(CPACK_DEBIAN_DEVELOPMENT_PACKAGE_DEPENDS
    "burnish (= ${PROJECT_VERSION}), ${needs}, ocl-icd-opencl-dev | opencl-dev, libc6-dev, pkg-config")

include(CPack)
