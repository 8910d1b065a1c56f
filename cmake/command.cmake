# The command sees the library as any other program does.
file(GLOB command_sources CONFIGURE_DEPENDS src/*.c)
add_library(burnish_command OBJECT ${command_sources})
target_include_directories(burnish_command PUBLIC player)
target_link_libraries(burnish_command PUBLIC burnish::burnish PkgConfig::BURNISH_FFMPEG
                                             Threads::Threads m)

set(no_player "${PROJECT_SOURCE_DIR}/src/server/no_player.c")
if(BURNISH_PLAYER)
  pkg_check_modules(BURNISH_SDL2 IMPORTED_TARGET sdl2 SDL2_ttf fontconfig)
  if(NOT BURNISH_SDL2_FOUND)
    message(FATAL_ERROR "The player needs SDL2, SDL2_ttf and fontconfig. "
                        "Install them, or leave it out with -DBURNISH_PLAYER=OFF.")
  endif()
  file(GLOB player_sources CONFIGURE_DEPENDS player/*.c)
  add_library(burnish_player OBJECT ${player_sources})
  target_link_libraries(burnish_player PUBLIC PkgConfig::BURNISH_SDL2)
  # Else SDL.h brings in every x86 intrinsic, which is most of a file's compile time.
  target_compile_definitions(burnish_player PRIVATE SDL_DISABLE_IMMINTRIN_H)
else()
  add_library(burnish_player OBJECT "${no_player}")
endif()
target_link_libraries(burnish_player PRIVATE burnish_command)

add_executable(burnish)
target_link_libraries(burnish PRIVATE burnish_command burnish_player)
