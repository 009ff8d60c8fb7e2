cmake_minimum_required(VERSION 3.28)
project(brood LANGUAGES CXX)

option(BROOD_TORCH "Build brood-torch, which trains and exports networks" ON)
option(BROOD_TESTS "Build the tests and benchmarks" ON)
option(BROOD_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
# Each unit compiles the same templates of JSON, fmt and the standard library, so fewer are cheaper.
set(CMAKE_UNITY_BUILD_BATCH_SIZE 32)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

include_directories(${PROJECT_SOURCE_DIR})
if(BROOD_SANITIZE)
  # nlohmann::json casts any number to the integer that is asked for, without a check of its range.
  set(sanitizers -fsanitize=address,undefined,vptr -fno-sanitize=float-cast-overflow)
  # Warnings are left to the release build and to clang-tidy.
  add_compile_options(${sanitizers} -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS -w)
  add_link_options(${sanitizers})
else()
  add_compile_options(-Wall -Wextra -Werror)
endif()

find_package(Boost 1.91 CONFIG REQUIRED COMPONENTS json url)
find_package(CLI11 CONFIG REQUIRED)
find_package(Eigen3 CONFIG REQUIRED)
find_package(fmt CONFIG REQUIRED)
find_package(Freetype REQUIRED)
find_package(GIF REQUIRED)
find_package(hwy CONFIG REQUIRED)
find_package(ICU REQUIRED COMPONENTS uc)
find_package(LibArchive REQUIRED)
find_package(libjpeg-turbo CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)
find_package(OpenSSL REQUIRED)
find_package(PNG REQUIRED)
find_package(PostgreSQL REQUIRED)
find_package(pugixml CONFIG REQUIRED)
find_package(spdlog CONFIG REQUIRED)
find_package(SQLite3 REQUIRED)
find_package(Threads REQUIRED)
find_package(TIFF REQUIRED)
find_package(WebP CONFIG REQUIRED)
find_package(yaml-cpp CONFIG REQUIRED)
find_package(ZLIB REQUIRED)

add_subdirectory(common)
add_subdirectory(router)
add_subdirectory(worker)
add_subdirectory(datasets)
add_subdirectory(nn)
add_subdirectory(tasks)
add_subdirectory(producer)
add_subdirectory(web)
add_subdirectory(cli)
add_subdirectory(deploy)

if(BROOD_TESTS)
  find_package(GTest CONFIG REQUIRED)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(bench)
endif()

# The release build has no precompiled headers: clang-tidy takes its flags, and cannot read GCC's.
if(BROOD_SANITIZE)
  target_precompile_headers(brood_common PRIVATE
    <algorithm> <chrono> <cmath> <condition_variable> <deque> <filesystem> <fstream> <functional>
    <map> <memory> <mutex> <numeric> <optional> <ranges> <set> <span> <thread> <unordered_map>
    <boost/algorithm/string.hpp> <fmt/format.h> <fmt/ranges.h> <nlohmann/json.hpp>)
  foreach(target brood brood-tests brood_datasets brood_evaluations brood_genomes brood_kernels
                 brood_nn brood_producer brood_program brood_router brood_worker)
    target_precompile_headers(${target} REUSE_FROM brood_common)
  endforeach()
endif()
