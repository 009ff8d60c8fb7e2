# The conda package, for `./run package`. Its libraries are those of environment.yml.
package:
  name: brood
  version: 0.5.0

source:
  path: ..

build:
  script:
    - npm ci
    - >-
      cmake -S . -B package-build -G Ninja $CMAKE_ARGS -DCMAKE_BUILD_TYPE=Release
      -DCMAKE_CXX_FLAGS_RELEASE=-DNDEBUG -DCMAKE_UNITY_BUILD=ON -DBROOD_TESTS=OFF
      -DCMAKE_INSTALL_PREFIX=$PREFIX
    - cmake --build package-build --parallel $CPU_COUNT
    - cmake --install package-build --strip

requirements:
  build:
    - cmake
    - gxx_linux-64 15.*
    - ninja
    - nodejs
    - sysroot_linux-64 2.34.*
  host:
    - cli11
    - eigen
    - ffmpeg * lgpl*
    - flatbuffers
    - fmt
    - font-ttf-dejavu-sans-mono
    - freetype
    - giflib
    - hdf5
    - icu
    - libabseil
    - libarchive * lgpl*
    - libboost-devel 1.91.*
    - libhwy
    - libjpeg-turbo
    - libonnx
    - libpng
    - libpq
    - libprotobuf
    - libsqlite
    - libtiff
    - libwebp-base
    - libtorch 2.14.* cpu_mkl*
    - mpich
    - nlohmann_json
    - onnxruntime-cpp * *cpu
    - openssl
    - pugixml
    - spdlog
    - yaml-cpp
    - zlib
  run:
    - ffmpeg * lgpl*
    - ${{ pin_compatible("libonnx", upper_bound="x.x") }}
    - ${{ pin_compatible("onnxruntime-cpp", exact=True) }}
    - libtorch 2.14.* cpu_mkl*

tests:
  - script:
      - brood demo --evaluations 2 --out study
      - brood export study finder.onnx

about:
  summary: Distributed neuroevolution for a lab
  license: MIT
  license_file: LICENSE
