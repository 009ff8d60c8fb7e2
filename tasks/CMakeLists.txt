# Genomes and data: what a producer needs. No libtorch.
add_library(brood_genomes STATIC
  figures.cpp image.cpp outcome.cpp problem.cpp settings.cpp table.cpp dates.cpp vector_problem.cpp
  nn/network.cpp bitvector/genome.cpp string/genome.cpp summation/genome.cpp
  command/flags.cpp command/parameter.cpp command/problem.cpp
  price_direction/days.cpp price_direction/price_file.cpp price_direction/problem.cpp
  ball_detector/breeder.cpp ball_detector/ditef_genes.cpp ball_detector/robust_genes.cpp
  ball_detector/detector.cpp ball_detector/detector_json.cpp ball_detector/intervals.cpp
  ball_detector/patches.cpp ball_detector/problem.cpp ball_detector/render.cpp
  ball_detector/report.cpp ball_detector/review.cpp ball_detector/scores.cpp
  ball_detector/sources/circles.cpp ball_detector/sources/class_folders.cpp
  ball_detector/sources/dataset.cpp ball_detector/sources/example.cpp
  ball_detector/sources/frames.cpp ball_detector/sources/records.cpp
  ball_detector/sources/sheet.cpp ball_detector/sources/split.cpp
  ball_detector/sources/windows.cpp ball_detector/sources/yolo.cpp
  control/control.cpp double_pole/cart.cpp double_pole/problem.cpp double_pole/trial.cpp
  prey_capture/chase.cpp prey_capture/problem.cpp)
target_link_libraries(brood_genomes
  PUBLIC brood_common PRIVATE libjpeg-turbo::turbojpeg PNG::PNG yaml-cpp::yaml-cpp)

add_library(brood_evaluations STATIC
  evaluation.cpp bitvector/evaluation.cpp control/evaluation.cpp price_direction/evaluation.cpp
  string/evaluation.cpp summation/evaluation.cpp)
target_link_libraries(brood_evaluations PUBLIC brood_genomes)

if(NOT BROOD_TORCH)
  return()
endif()

# libtorch's own CMake package needs the CUDA toolkit where its build has CUDA. Its files do not.
set(torch_libraries)
foreach(name torch torch_cpu c10 onnx onnx_proto onnxruntime protobuf hdf5 hdf5_cpp)
  find_library(${name}_library ${name} REQUIRED)
  list(APPEND torch_libraries ${${name}_library})
endforeach()
find_path(onnxruntime_headers onnxruntime_cxx_api.h REQUIRED
  PATH_SUFFIXES onnxruntime onnxruntime/core/session)
find_package(absl CONFIG REQUIRED)
find_package(hwy CONFIG REQUIRED)

add_library(brood_training STATIC
  ball_detector/augmentation.cpp ball_detector/evaluation.cpp ball_detector/latency.cpp
  ball_detector/predict.cpp ball_detector/training.cpp
  nn/batch.cpp nn/folding.cpp nn/fused/plan.cpp nn/fused/taps.cpp nn/keras_export.cpp
  nn/onnx_model.cpp
  nn/fused/kernels.cpp nn/fused_engine.cpp nn/onnx_export.cpp nn/stock_engine.cpp control/onnx.cpp)
set_source_files_properties(nn/fused/kernels.cpp nn/fused_engine.cpp nn/onnx_export.cpp
  nn/stock_engine.cpp control/onnx.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_include_directories(brood_training SYSTEM PRIVATE ${onnxruntime_headers})
target_compile_definitions(brood_training
  PRIVATE ONNX_ML=1 ONNX_NAMESPACE=onnx
  PUBLIC "HWY_DISABLED_TARGETS=(~(HWY_SSE2|HWY_SSE4|HWY_AVX2|HWY_AVX3))")
# libtorch.so defines nothing, but loads the back ends.
target_link_libraries(brood_training
  PUBLIC brood_evaluations hwy::hwy
  PRIVATE -Wl,--no-as-needed ${torch_libraries} -Wl,--as-needed absl::check absl::log)
