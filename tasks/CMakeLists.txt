# A source goes into one of three libraries, by its place:
#   brood_training     all in a torch/, and the evaluation.cpp of an image problem. It uses libtorch.
#   brood_evaluations  any other evaluation.cpp, and all in a training/.
#   brood_genomes      the rest, which a producer links.
# The layering test keeps the problems' folders apart.
file(GLOB_RECURSE genomes CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
set(training ${genomes})
list(FILTER training INCLUDE REGEX "/torch/|^images/.*/evaluation\\.cpp$")
list(REMOVE_ITEM genomes ${training})
set(evaluations ${genomes})
list(FILTER evaluations INCLUDE REGEX "/training/|/evaluation\\.cpp$")
list(REMOVE_ITEM genomes ${evaluations})

add_library(brood_genomes STATIC ${genomes})
target_link_libraries(brood_genomes
  PUBLIC brood_datasets brood_nn
  PRIVATE brood_kernels Eigen3::Eigen yaml-cpp::yaml-cpp ZLIB::ZLIB)
set_source_files_properties(time_series/machine/machine.cpp
  PROPERTIES COMPILE_OPTIONS "-fopenmp-simd;-fno-trapping-math" SKIP_PRECOMPILE_HEADERS ON)

add_library(brood_evaluations STATIC ${evaluations})
target_link_libraries(brood_evaluations PUBLIC brood_genomes brood_kernels)

if(BROOD_TORCH)
  add_library(brood_training STATIC ${training})
  target_link_libraries(brood_training PUBLIC brood_evaluations brood_nn_torch)
endif()
