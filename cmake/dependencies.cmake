# What the library links to. The installed package reads this too.
set(BURNISH_FFMPEG_PARTS libavcodec>=59.37 libavdevice libavformat libavfilter libavutil
                         libswresample libswscale)
find_package(PkgConfig REQUIRED)
find_package(OpenCL REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(BURNISH_FFMPEG REQUIRED IMPORTED_TARGET ${BURNISH_FFMPEG_PARTS})
# The only part that the public header uses.
pkg_check_modules(BURNISH_AVUTIL REQUIRED IMPORTED_TARGET libavutil)
