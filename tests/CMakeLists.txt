pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

# One program, so that it is linked and carried to another machine once.
file(GLOB unit_sources CONFIGURE_DEPENDS unit/*.c)
add_executable(unit_tests ${unit_sources})
target_link_libraries(unit_tests PRIVATE libburnish PkgConfig::CMOCKA)

file(GLOB suites CONFIGURE_DEPENDS unit/test_*.c)
foreach(suite IN LISTS suites)
  string(REGEX REPLACE ".*/test_(.*)\\.c" "\\1" name "${suite}")
  add_test(NAME ${name} COMMAND unit_tests ${name})
endforeach()

file(GLOB scripts CONFIGURE_DEPENDS command/test_*.py)
foreach(script IN LISTS scripts)
  string(REGEX REPLACE ".*/test_(.*)\\.py" "command_\\1" name "${script}")
  add_test(NAME ${name} COMMAND pytest-3 -q -p no:cacheprovider "${script}")
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "BURNISH=$<TARGET_FILE:burnish>")
endforeach()

add_subdirectory(bench)
