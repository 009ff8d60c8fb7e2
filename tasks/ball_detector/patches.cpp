#include "tasks/ball_detector/patches.hpp"

#include "tasks/bundle.hpp"

namespace brood::ball {
namespace {

constexpr BundleKind patches_kind{.name = "patches", .format = 1};
constexpr BundleKind outputs_kind{.name = "outputs", .format = 1};

}  // namespace

Circle Circle::from_outputs(std::span<const float> outputs, nn::Shape shape) {
  return {.x = double{outputs[0]} * shape.width,
          .y = double{outputs[1]} * shape.height,
          .r = double{outputs[2]} * shape.width / 2};
}

std::array<float, 3> Circle::to_outputs(nn::Shape shape) const {
  return {static_cast<float>(x / shape.width), static_cast<float>(y / shape.height),
          static_cast<float>(2 * r / shape.width)};
}

std::string pack(const std::vector<const Patches*>& splits) {
  Json header;
  for (const Patches* split : splits) {
    header["splits"].push_back(
        {{"shape", {split->shape.height, split->shape.width, split->shape.channels}},
         {"outputs", split->outputs},
         {"names", split->names}});
  }
  std::string bytes = patches_kind.start(header);
  for (const Patches* split : splits) {
    append_numbers(bytes, split->pixels);
    append_numbers(bytes, split->targets);
  }
  return bytes;
}

std::vector<Patches> unpack(std::string_view bytes) {
  const Json header = patches_kind.open(bytes);
  std::vector<Patches> splits;
  for (const Json& entry : header.at("splits")) {
    const Json& shape = entry.at("shape");
    Patches split{.shape = {.height = shape.at(0), .width = shape.at(1), .channels = shape.at(2)},
                  .outputs = entry.at("outputs"),
                  .names = entry.at("names")};
    split.pixels = take_numbers<std::uint8_t>(bytes, split.size() * split.shape.size());
    split.targets = take_numbers<float>(bytes, split.size() * split.outputs);
    splits.push_back(std::move(split));
  }
  return splits;
}

std::string pack_outputs(const std::vector<float>& outputs) {
  std::string bytes = outputs_kind.start({{"count", outputs.size()}});
  append_numbers(bytes, outputs);
  return bytes;
}

std::vector<float> unpack_outputs(std::string_view bytes) {
  const std::size_t count = outputs_kind.open(bytes).at("count");
  return take_numbers<float>(bytes, count);
}

}  // namespace brood::ball
