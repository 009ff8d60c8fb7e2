# Each folder gives up to two targets, by the places of its sources:
#   brood_FOLDER_evaluation  evaluation.cpp, and all in training/ and torch/
#   brood_FOLDER_genome      the rest, which a producer links. It never uses libtorch.
# Only torch/ uses libtorch, and the evaluation.cpp of a folder that has a torch/, or whose kin has.
# They make a third target, brood_FOLDER_torch.
# Three libraries gather them for the programs.
add_library(brood_genomes STATIC registry.cpp)
target_link_libraries(brood_genomes
  PUBLIC brood_datasets brood_nn
  PRIVATE brood_kernels Eigen3::Eigen yaml-cpp::yaml-cpp ZLIB::ZLIB)
add_library(brood_evaluations STATIC)
target_link_libraries(brood_evaluations PUBLIC brood_genomes brood_kernels)
if(BROOD_TORCH)
  add_library(brood_training STATIC)
  target_link_libraries(brood_training PUBLIC brood_evaluations brood_nn_torch)
endif()

function(add_to_problem source target library)
  if(NOT TARGET ${library})
    return()
  endif()
  if(NOT TARGET ${target})
    add_library(${target} OBJECT)
    get_target_property(dependencies ${library} LINK_LIBRARIES)
    target_link_libraries(${target} PRIVATE ${dependencies})
    target_sources(${library} PRIVATE $<TARGET_OBJECTS:${target}>)
  endif()
  target_sources(${target} PRIVATE ${source})
endfunction()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
list(REMOVE_ITEM sources registry.cpp)
foreach(source IN LISTS sources)
  string(REGEX REPLACE "(/(training|torch)/.*|/[^/]*)$" "" folder ${source})
  string(REPLACE "/" "_" name ${folder})
  set(place ${CMAKE_CURRENT_SOURCE_DIR}/${folder})
  if(NOT source MATCHES "/training/|/torch/|/evaluation\\.cpp$")
    add_to_problem(${source} brood_${name}_genome brood_genomes)
  elseif(NOT source MATCHES "/training/" AND (IS_DIRECTORY ${place}/torch OR IS_DIRECTORY ${place}/../torch))
    add_to_problem(${source} brood_${name}_torch brood_training)
  else()
    add_to_problem(${source} brood_${name}_evaluation brood_evaluations)
  endif()
endforeach()

set_source_files_properties(time_series/machine/machine.cpp
  PROPERTIES COMPILE_OPTIONS "-fopenmp-simd;-fno-trapping-math")
