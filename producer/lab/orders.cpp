#include "producer/lab/orders.hpp"

#include "common/bundle.hpp"

namespace brood::producer {
namespace {

constexpr BundleKind orders_kind{.name = "orders", .format = 1};

}  // namespace

Orders Orders::read(const fs::path& file) try {
  const std::string text = read_file(file);
  std::string_view bytes = text;
  const Json json = orders_kind.open(bytes);
  return {.shall_run = json.at("shall_run"),
          .failure = json.at("failure"),
          .arguments = json.at("arguments"),
          .readable = json.at("readable"),
          .settings = Json(json.at("settings"))};
} catch (const std::exception& error) {
  throw Error("{}: {}", file.string(), error.what());
}

void Orders::write(const fs::path& file) const {
  write_file(file, orders_kind.start({{"shall_run", shall_run},
                                      {"failure", failure},
                                      {"arguments", arguments},
                                      {"readable", readable},
                                      {"settings", settings}}));
}

}  // namespace brood::producer
