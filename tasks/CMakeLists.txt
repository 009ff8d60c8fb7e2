# Genomes and data: what a producer needs. No libtorch.
add_library(brood_genomes STATIC
  dates.cpp figures.cpp image.cpp notation.cpp outcome.cpp problem.cpp settings.cpp splits.cpp
  table.cpp vector_problem.cpp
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
  prey_capture/chase.cpp prey_capture/problem.cpp
  digits/idx.cpp digits/loading.cpp digits/perceptron.cpp digits/pictures.cpp digits/problem.cpp
  time_series/batch.cpp time_series/breeding.cpp time_series/graph.cpp time_series/linear_fit.cpp
  time_series/loading.cpp time_series/machine.cpp time_series/problem.cpp time_series/program.cpp
  time_series/recordings.cpp time_series/sheet.cpp time_series/training.cpp time_series/views.cpp)
set_source_files_properties(time_series/machine.cpp
  PROPERTIES COMPILE_OPTIONS "-fopenmp-simd;-fno-trapping-math")
target_link_libraries(brood_genomes
  PUBLIC brood_common
  PRIVATE Eigen3::Eigen libjpeg-turbo::turbojpeg PNG::PNG yaml-cpp::yaml-cpp ZLIB::ZLIB)

add_library(brood_evaluations STATIC
  evaluation.cpp bitvector/evaluation.cpp control/evaluation.cpp price_direction/evaluation.cpp
  string/evaluation.cpp summation/evaluation.cpp time_series/evaluation.cpp)
target_link_libraries(brood_evaluations PUBLIC brood_genomes)

if(NOT BROOD_TORCH)
  return()
endif()

# libtorch's own CMake package needs the CUDA toolkit where its build has CUDA. Its files do not.
set(torch_libraries)
foreach(name torch torch_cpu c10 onnx onnx_proto onnxruntime protobuf hdf5 hdf5_cpp mpi)
  find_library(${name}_library ${name} REQUIRED)
  list(APPEND torch_libraries ${${name}_library})
endforeach()
find_path(onnxruntime_headers onnxruntime_cxx_api.h REQUIRED
  PATH_SUFFIXES onnxruntime onnxruntime/core/session)
find_package(absl CONFIG REQUIRED)
find_package(hwy CONFIG REQUIRED)

add_library(brood_training STATIC
  ball_detector/augmentation.cpp ball_detector/evaluation.cpp ball_detector/latency.cpp
  ball_detector/training.cpp
  nn/batch.cpp nn/folding.cpp nn/fused/plan.cpp nn/fused/taps.cpp nn/keras_export.cpp
  nn/onnx_model.cpp nn/predict.cpp time_series/forecaster.cpp
  digits/checkpoint.cpp digits/evaluation.cpp digits/launch.cpp digits/ranks.cpp
  digits/training.cpp digits/usage.cpp
  nn/onnx_export.cpp control/onnx.cpp digits/onnx.cpp time_series/onnx.cpp digits/shard.cpp
  nn/fused/kernels.cpp nn/fused_engine.cpp nn/stock_engine.cpp)
set_source_files_properties(nn/fused/kernels.cpp nn/fused_engine.cpp nn/stock_engine.cpp
  digits/shard.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_include_directories(brood_training SYSTEM PRIVATE ${onnxruntime_headers})
target_compile_definitions(brood_training
  PRIVATE ONNX_ML=1 ONNX_NAMESPACE=onnx
  PUBLIC MPICH_SKIP_MPICXX "HWY_DISABLED_TARGETS=(~(HWY_SSE2|HWY_SSE4|HWY_AVX2|HWY_AVX3))")
# libtorch.so defines nothing, but loads the back ends.
target_link_libraries(brood_training
  PUBLIC brood_evaluations hwy::hwy
  PRIVATE -Wl,--no-as-needed ${torch_libraries} -Wl,--as-needed absl::check absl::log)
