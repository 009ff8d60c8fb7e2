add_library(brood_router STATIC
  roster.cpp router.cpp store.cpp task.cpp
  blob_routes.cpp ditef_routes.cpp status_routes.cpp status_text.cpp task_routes.cpp
  postgres/blobs.cpp postgres/broker.cpp postgres/connection.cpp postgres/rosters.cpp
  postgres/schema.cpp postgres/tasks.cpp postgres/transactions.cpp
  sqlite/blob_folder.cpp sqlite/broker.cpp sqlite/journal.cpp sqlite/queue.cpp sqlite/task_file.cpp)
target_link_libraries(brood_router PUBLIC brood_common PRIVATE PostgreSQL::PostgreSQL)
