# A project of someone else's, which takes Burnish as installed, or from BURNISH_URL.
cmake_minimum_required(VERSION 3.21)
project(outside C)

if(BURNISH_URL)
  include(FetchContent)
  FetchContent_Declare(burnish GIT_REPOSITORY "${BURNISH_URL}" GIT_TAG "${BURNISH_TAG}")
  FetchContent_MakeAvailable(burnish)
else()
  find_package(burnish 0.1 REQUIRED)
endif()

foreach(library burnish static)
  add_executable(with_${library} ../../examples/planes.c)
  target_link_libraries(with_${library} PRIVATE burnish::${library})
endforeach()
