# brood export study finder.c
# cmake -S examples/find-balls -B find-balls -DMODEL=$PWD/finder.c && cmake --build find-balls
# find-balls/find-balls frame.png
cmake_minimum_required(VERSION 3.16)
project(find-balls LANGUAGES C)

set(MODEL "" CACHE FILEPATH "A frame detector, exported as finder.c")
if(NOT MODEL MATCHES "(^|/)finder\\.c$")
  message(FATAL_ERROR "Export a frame detector as finder.c, and pass -DMODEL=/path/to/finder.c")
endif()
get_filename_component(model_folder ${MODEL} DIRECTORY)
find_package(PNG REQUIRED)

add_executable(find-balls main.c ${MODEL})
target_compile_options(find-balls PRIVATE -O2)
target_include_directories(find-balls PRIVATE ${model_folder})
target_link_libraries(find-balls PRIVATE PNG::PNG m)
