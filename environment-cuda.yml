# As environment.yml, with libtorch's CUDA build. `./run build-cuda` creates it in `.conda/cuda`.
# On a machine with no NVIDIA driver, set CONDA_OVERRIDE_CUDA=12.9 first.
name: brood-cuda
channels:
  - conda-forge
  - nodefaults
dependencies:
  - libtorch=2.10.*=cuda*
  # Build
  - gxx_linux-64=15
  - cmake
  - ninja
  - nodejs
  - patchelf
  # Libraries
  - cli11
  - eigen
  - ffmpeg=*=lgpl*
  - flatbuffers
  - fmt
  - font-ttf-dejavu-sans-mono
  - freetype
  - giflib
  - hdf5
  - icu
  - libarchive=*=lgpl*
  - libboost-devel=1.91
  - libhwy
  - libjpeg-turbo
  - libpng
  - libpq
  - libsqlite
  - libtiff
  - libwebp-base
  - mpich
  - nlohmann_json
  - onnx # libonnx needs a newer protobuf than this libtorch.
  - onnxruntime-cpp=*=*cpu
  - openssl
  - pugixml
  - spdlog
  - yaml-cpp
  - zlib
  - gmock
  - gtest
