# The library's sources are compiled once, for three targets:
#   libburnish       the objects with all their names, for tests and benchmarks
#   burnish_shared   libburnish.so, which exports only burnish_*
#   burnish_static   libburnish.a, likewise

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

set(dependencies PkgConfig::BURNISH_FFMPEG OpenCL::OpenCL Threads::Threads m)
set(objects "$<TARGET_OBJECTS:libburnish>")

embed_kernels(embedded_kernels kernels)
file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS kernels/*.c pipeline/*.c)
add_library(libburnish OBJECT ${library_sources} ${embedded_kernels})
set_target_properties(libburnish PROPERTIES POSITION_INDEPENDENT_CODE ON UNITY_BUILD OFF)
# objcopy cannot hide the names in objects that are made for link-time optimisation.
target_compile_options(libburnish PRIVATE -fno-semantic-interposition -fno-lto)
target_include_directories(libburnish PUBLIC include kernels pipeline)
target_link_libraries(libburnish PUBLIC ${dependencies})
set_source_files_properties(pipeline/engine/version.c PROPERTIES
                            COMPILE_DEFINITIONS BURNISH_VERSION="${PROJECT_VERSION}")

set(exports "${CMAKE_CURRENT_LIST_DIR}/exports.map")
add_library(burnish_shared SHARED ${objects})
target_link_options(burnish_shared PRIVATE "LINKER:--version-script=${exports}")
# Until 1.0, each minor version may change the interface.
set_target_properties(burnish_shared PROPERTIES EXPORT_NAME burnish LINK_DEPENDS "${exports}"
                      VERSION ${PROJECT_VERSION}
                      SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})

# An archive has no list of exports. In one object, the other names can be made local.
set(joined "${PROJECT_BINARY_DIR}/burnish.o")
add_custom_command(OUTPUT "${joined}" DEPENDS libburnish ${objects} VERBATIM COMMAND_EXPAND_LISTS
                   COMMAND "${CMAKE_LINKER}" -r -o "${joined}" ${objects}
                   COMMAND "${CMAKE_OBJCOPY}" --wildcard --keep-global-symbol=burnish_* "${joined}")
add_library(burnish_static STATIC "${joined}")
set_target_properties(burnish_static PROPERTIES EXPORT_NAME static LINKER_LANGUAGE C)

foreach(library burnish_shared burnish_static)
  set_target_properties(${library} PROPERTIES OUTPUT_NAME burnish)
  target_include_directories(${library} INTERFACE
                             "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>")
  target_link_libraries(${library} PUBLIC PkgConfig::BURNISH_AVUTIL PRIVATE ${dependencies})
endforeach()

add_library(burnish::static ALIAS burnish_static)
if(BUILD_SHARED_LIBS)
  add_library(burnish::burnish ALIAS burnish_shared)
else()
  add_library(burnish::burnish ALIAS burnish_static)
endif()
