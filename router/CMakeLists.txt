add_library(brood_router STATIC
  blob_store.cpp broker.cpp journal.cpp queue.cpp router.cpp sqlite_store.cpp task.cpp
  ditef_routes.cpp status_routes.cpp status_text.cpp task_routes.cpp)
target_link_libraries(brood_router PUBLIC brood_common)
