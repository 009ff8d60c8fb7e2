#include "nn/rounds/checkpoint.hpp"

#include <cmath>

#include "common/bundle.hpp"

namespace brood::nn {
namespace {

constexpr BundleKind round_checkpoint_kind{.name = "round checkpoint", .format = 1};

}  // namespace

Checkpoint Checkpoint::take(std::string_view& bytes) {
  const Json header = round_checkpoint_kind.open(bytes);
  const auto count = [&](const char* name) {
    if (!header.value(name, Json()).is_number_unsigned())
      throw Error("the checkpoint does not count its {}", name);
    return header[name].get<std::size_t>();
  };
  const auto numbers = [&](const char* name) {
    std::vector<float> taken = take_numbers<float>(bytes, count(name));
    if (!std::ranges::all_of(taken, [](float number) { return std::isfinite(number); }))
      throw Error("the checkpoint's {} are not all finite", name);
    return taken;
  };
  return {.parameters = {.weights = numbers("weights"), .statistics = numbers("statistics")},
          .moments = numbers("moments"),
          .steps = static_cast<std::int64_t>(count("steps"))};
}

Checkpoint Checkpoint::unpack(std::string_view bytes) {
  Checkpoint checkpoint = take(bytes);
  if (!bytes.empty()) throw Error("the checkpoint has bytes after its end");
  return checkpoint;
}

std::string Checkpoint::pack() const {
  std::string bytes = round_checkpoint_kind.start({{"weights", parameters.weights.size()},
                                                   {"statistics", parameters.statistics.size()},
                                                   {"moments", moments.size()},
                                                   {"steps", steps}});
  for (const auto* numbers : {&parameters.weights, &parameters.statistics, &moments})
    append_numbers(bytes, *numbers);
  return bytes;
}

}  // namespace brood::nn
