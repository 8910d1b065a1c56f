cmake_minimum_required(VERSION 3.18)
project(burnish VERSION 0.1.0 LANGUAGES C)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
option(BURNISH_TESTS "Build the tests and benchmarks (needs cmocka)" OFF)
option(BURNISH_WERROR "Make warnings errors" OFF)
set(BURNISH_SANITIZE "" CACHE STRING "Sanitizers, such as address,undefined")

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_definitions(_XOPEN_SOURCE=700 CL_TARGET_OPENCL_VERSION=120)
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wformat=2 -Wundef -Wvla
                    -Wstrict-prototypes -Wmissing-prototypes $<$<BOOL:${BURNISH_WERROR}>:-Werror>)
if(BURNISH_SANITIZE)
  add_compile_options(-fsanitize=${BURNISH_SANITIZE} -fno-sanitize-recover=all -g)
  add_link_options(-fsanitize=${BURNISH_SANITIZE})
endif()

find_package(PkgConfig REQUIRED)
find_package(OpenCL REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(FFMPEG REQUIRED IMPORTED_TARGET
                  libavcodec>=59.37 libavdevice libavformat libavfilter libavutil libswresample
                  libswscale)
pkg_check_modules(SDL2 REQUIRED IMPORTED_TARGET sdl2 SDL2_ttf fontconfig)

# Sets `result` to C files that hold the text of the folder's kernels.
function(embed_kernels result folder)
  set(script "${PROJECT_SOURCE_DIR}/cmake/embed.cmake")
  file(GLOB_RECURSE texts CONFIGURE_DEPENDS "${folder}/*.cl")
  foreach(text IN LISTS texts)
    get_filename_component(name "${text}" NAME_WE)
    set(embedded "${PROJECT_BINARY_DIR}/embedded/${name}_cl.c")
    add_custom_command(OUTPUT "${embedded}" DEPENDS "${text}" "${script}" VERBATIM
                       COMMAND "${CMAKE_COMMAND}" "-DINPUT=${text}" "-DOUTPUT=${embedded}"
                               -P "${script}")
    list(APPEND files "${embedded}")
  endforeach()
  set(${result} ${files} PARENT_SCOPE)
endfunction()

embed_kernels(embedded_kernels kernels)
file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS kernels/*.c pipeline/*.c)
add_library(libburnish STATIC ${library_sources} ${embedded_kernels})
set_target_properties(libburnish PROPERTIES OUTPUT_NAME burnish)
target_include_directories(libburnish PUBLIC include kernels pipeline)
target_link_libraries(libburnish PUBLIC PkgConfig::FFMPEG OpenCL::OpenCL Threads::Threads m)

file(GLOB command_sources CONFIGURE_DEPENDS player/*.c src/*.c)
add_executable(burnish ${command_sources})
target_include_directories(burnish PRIVATE player)
target_compile_definitions(burnish PRIVATE BURNISH_VERSION="${PROJECT_VERSION}")
target_link_libraries(burnish PRIVATE libburnish PkgConfig::SDL2)

if(BURNISH_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
