add_library(brood_common STATIC
  crypto.cpp files.cpp json.cpp log.cpp process.cpp raw_json.cpp sqlite.cpp wire.cpp
  event_loop.cpp router_client.cpp
  http/access.cpp http/client.cpp http/connection.cpp http/message.cpp http/routes.cpp
  http/server.cpp)
target_link_libraries(brood_common
  PUBLIC fmt::fmt nlohmann_json::nlohmann_json Threads::Threads
  PRIVATE Boost::json Boost::url OpenSSL::SSL spdlog::spdlog SQLite3::SQLite3)
