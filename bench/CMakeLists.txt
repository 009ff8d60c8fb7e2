add_executable(brood-load load.cpp)
target_link_libraries(brood-load PRIVATE brood_common)

if(BROOD_TORCH)
  add_executable(brood-inference inference.cpp)
  target_link_libraries(brood-inference PRIVATE brood_nn_torch)
endif()

add_executable(brood-peak peak.cpp)
add_library(brood-only-avx2 MODULE only_avx2.cpp)
target_link_libraries(brood-only-avx2 PRIVATE hwy::hwy)
