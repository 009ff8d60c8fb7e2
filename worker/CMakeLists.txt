add_library(brood_worker STATIC blob_cache.cpp evaluator.cpp heartbeats.cpp manners.cpp slot.cpp worker.cpp)
target_link_libraries(brood_worker PUBLIC brood_common)
