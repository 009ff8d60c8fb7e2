# The model as a value, its forward pass and its exporters. No libtorch and no ONNX Runtime.
find_library(hdf5_library hdf5 REQUIRED)
find_library(hdf5_cpp_library hdf5_cpp REQUIRED)
file(GLOB sources CONFIGURE_DEPENDS *.cpp int8/*.cpp rounds/*.cpp export/*.cpp export/*/*.cpp)
add_library(brood_nn STATIC ${sources})
target_link_libraries(brood_nn
  PUBLIC brood_common
  PRIVATE Eigen3::Eigen ${hdf5_cpp_library} ${hdf5_library})

# The fused engines and the optimisers. No libtorch either.
file(GLOB sources CONFIGURE_DEPENDS training/*.cpp training/fused/*.cpp training/fused/*/*.cpp)
add_library(brood_kernels STATIC ${sources})
list(FILTER sources INCLUDE REGEX "/kernels\\.cpp$")
set_source_files_properties(${sources} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_compile_definitions(brood_kernels
  PRIVATE "HWY_DISABLED_TARGETS=(~(HWY_SSE2|HWY_SSE4|HWY_AVX2|HWY_AVX3))")
target_link_libraries(brood_kernels PUBLIC brood_nn hwy::hwy PRIVATE Eigen3::Eigen)

if(NOT BROOD_TORCH)
  return()
endif()

# libtorch's own CMake package needs the CUDA toolkit where its build has CUDA. Its files do not.
set(torch_libraries)
foreach(name torch torch_cpu c10 onnxruntime mpi)
  find_library(${name}_library ${name} REQUIRED)
  list(APPEND torch_libraries ${${name}_library})
endforeach()
find_path(onnxruntime_headers onnxruntime_cxx_api.h REQUIRED
  PATH_SUFFIXES onnxruntime onnxruntime/core/session)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS runtime/*.cpp training/ranks/*.cpp training/stock/*.cpp)
add_library(brood_nn_torch STATIC ${sources})
set_source_files_properties(training/stock/engine.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# g++ warns wrongly of libtorch's own SmallVector there.
set_source_files_properties(training/ranks/partition.cpp
  PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -Wno-maybe-uninitialized)
target_include_directories(brood_nn_torch SYSTEM PUBLIC ${onnxruntime_headers})
target_compile_definitions(brood_nn_torch PUBLIC MPICH_SKIP_MPICXX)
# libtorch.so defines nothing, but loads the back ends.
target_link_libraries(brood_nn_torch
  PUBLIC brood_kernels -Wl,--no-as-needed ${torch_libraries} -Wl,--as-needed)
