# cmake -DINPUT=NAME.cl -DOUTPUT=FILE.c -P embed.cmake
# Writes the kernel's text as `const char NAME_cl[]`, with a #line so that errors name its file.
get_filename_component(name "${INPUT}" NAME_WE)
string(HEX "#line 1 \"${name}.cl\"\n" line)
file(READ "${INPUT}" text HEX)
string(REGEX REPLACE "(..)" "0x\\1," bytes "${line}${text}")
file(WRITE "${OUTPUT}" "const char ${name}_cl[] = {${bytes}0};\n")
