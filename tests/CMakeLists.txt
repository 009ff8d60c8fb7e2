include(GoogleTest)
# Optimising the tests themselves takes far longer than it saves.
add_compile_options(-O0)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *_test.cpp)
file(GLOB torch_sources CONFIGURE_DEPENDS
  nn/runtime/*_test.cpp nn/training/stock/*_test.cpp tasks/training/*_test.cpp)
list(REMOVE_ITEM sources ${torch_sources})

add_executable(brood-tests ${sources})
set_target_properties(brood-tests PROPERTIES UNITY_BUILD_BATCH_SIZE 16)
target_link_libraries(brood-tests
  PRIVATE brood_evaluations brood_kernels brood_producer brood_router brood_worker
          Eigen3::Eigen GTest::gmock_main)
gtest_discover_tests(brood-tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60)

# The study loop under ThreadSanitizer. Its sources are compiled again, and the linker takes these
# copies in place of the library's.
if(NOT BROOD_SANITIZE)
  file(GLOB loop CONFIGURE_DEPENDS
    ../producer/search/*.cpp ../producer/store/*.cpp ../producer/study/*.cpp)
  add_executable(brood-thread-tests
    producer/study/threads_test.cpp ../producer/algorithms/sliding.cpp ${loop})
  set_target_properties(brood-thread-tests PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
  target_compile_options(brood-thread-tests PRIVATE -fsanitize=thread -g1)
  target_link_options(brood-thread-tests PRIVATE -fsanitize=thread -Wl,--allow-multiple-definition)
  target_link_libraries(brood-thread-tests PRIVATE brood_producer GTest::gtest_main)
  # ThreadSanitizer of GCC cannot cope with the wide address randomisation of some kernels.
  add_test(NAME ThreadSanitizer.StudyThreads
    COMMAND setarch --addr-no-randomize $<TARGET_FILE:brood-thread-tests>)
endif()

if(BROOD_TORCH)
  add_executable(brood-torch-tests ${torch_sources})
  # ONNX's own library checks the files that brood writes.
  foreach(name onnx onnx_proto protobuf)
    find_library(${name}_library ${name} REQUIRED)
    target_link_libraries(brood-torch-tests PRIVATE ${${name}_library})
  endforeach()
  find_package(absl CONFIG REQUIRED)
  set_source_files_properties(nn/runtime/onnx_test.cpp
    PROPERTIES COMPILE_DEFINITIONS "ONNX_ML=1;ONNX_NAMESPACE=onnx")
  target_link_libraries(brood-torch-tests
    PRIVATE absl::check absl::log brood_training GTest::gmock_main)
  gtest_discover_tests(brood-torch-tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endif()
