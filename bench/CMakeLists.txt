add_executable(brood-load load.cpp)
target_link_libraries(brood-load PRIVATE brood_common)
