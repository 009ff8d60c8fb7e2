file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(brood_common STATIC ${sources})
target_link_libraries(brood_common
  PUBLIC fmt::fmt nlohmann_json::nlohmann_json Threads::Threads
  PRIVATE Boost::json Boost::url LibArchive::LibArchive OpenSSL::SSL spdlog::spdlog SQLite3::SQLite3)
