pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

# One program, so that it is linked and carried to another machine once.
file(GLOB unit_sources CONFIGURE_DEPENDS unit/*.c)
add_executable(unit_tests ${unit_sources})
target_link_libraries(unit_tests PRIVATE libburnish PkgConfig::CMOCKA)

file(GLOB suites CONFIGURE_DEPENDS unit/test_*.c)
foreach(suite IN LISTS suites)
  string(REGEX REPLACE ".*/test_(.*)\\.c" "\\1" name "${suite}")
  add_test(NAME ${name} COMMAND unit_tests ${name})
  string(APPEND suite_list "SUITE(${name})\n")
endforeach()
file(CONFIGURE OUTPUT suites.h CONTENT "${suite_list}")
target_include_directories(unit_tests PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")

add_executable(inject faults/inject.c faults/wrappers.c)
target_link_libraries(inject PRIVATE libburnish)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS faults/wrappers.c)
file(STRINGS faults/wrappers.c wrappers REGEX "^[A-Z]+\\(")
list(TRANSFORM wrappers REPLACE "^[A-Z]+\\(([A-Za-z0-9_]+).*" "LINKER:--wrap=\\1")
target_link_options(inject PRIVATE ${wrappers})

# Without libFuzzer it is only compiled, so that the linters see it.
if(BURNISH_SANITIZE MATCHES fuzzer)
  add_executable(fuzz_chain fuzz/chain.c)
  target_link_options(fuzz_chain PRIVATE -fsanitize=fuzzer)
else()
  add_library(fuzz_chain OBJECT fuzz/chain.c)
endif()
target_link_libraries(fuzz_chain PRIVATE libburnish)

add_library(fake_camera SHARED camera/fake_camera.c camera/fake_microphone.c)
target_compile_definitions(fake_camera PRIVATE _GNU_SOURCE)
target_link_libraries(fake_camera PRIVATE PkgConfig::BURNISH_FFMPEG Threads::Threads)

foreach(example planes decode)
  add_executable(example_${example} ../examples/${example}.c)
  target_link_libraries(example_${example} PRIVATE burnish::burnish PkgConfig::BURNISH_FFMPEG)
endforeach()

add_executable(burnish_without_player "${no_player}")
target_link_libraries(burnish_without_player PRIVATE burnish_command)

file(GLOB scripts CONFIGURE_DEPENDS command/test_*.py)
if(BURNISH_SANITIZE OR NOT BURNISH_INSTALL)
  list(FILTER scripts EXCLUDE REGEX "/test_install\\.py$")
endif()
foreach(script IN LISTS scripts)
  string(REGEX REPLACE ".*/test_(.*)\\.py" "command_\\1" name "${script}")
  add_test(NAME ${name} COMMAND pytest-3 -q -p no:cacheprovider "${script}")
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "BURNISH=$<TARGET_FILE:burnish>")
endforeach()

add_subdirectory(bench)
