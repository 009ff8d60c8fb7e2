#include "nn/training/ranks/checkpoint.hpp"

#include <numeric>

#include "common/bundle.hpp"

namespace brood::nn::ranks {
namespace {

constexpr BundleKind checkpoint_kind{"a training's checkpoint", 1};
constexpr std::array all_tables{Partition::weights, Partition::means, Partition::squares};

}  // namespace

std::string Checkpoint::identity_in(const fs::path& file) try {
  const std::string bytes = read_file(file);
  std::string_view rest = bytes;
  const Json identity = checkpoint_kind.open(rest)["identity"];
  return identity.is_string() ? identity.get<std::string>() : "";
} catch (const Error&) {
  return "";  // `resume` says what is wrong with it.
}

void Checkpoint::resume(Position& position) {
  const bool is_there = ranks_.own() == 0 && fs::exists(file_);
  const std::string bytes = is_there ? read_file(file_) : "";
  std::string_view rest = bytes;
  Json header;
  try {
    if (is_there) header = checkpoint_kind.open(rest);
    if (is_there && header.at("identity") != position.identity)
      throw Error("it is of a training with another genome, data or seed");
    const std::size_t floats = macs_of(widths_) + std::reduce(widths_.begin() + 1, widths_.end());
    if (is_there && rest.size() != floats * all_tables.size() * sizeof(float))
      throw Error("it is damaged");
  } catch (const Error& error) {
    throw Misuse("cannot resume from {}: {}; remove it, or name another with --checkpoint",
                 file_.string(), error.what());
  }
  header = Json::parse(ranks_.share(to_text(header)));
  if (header.is_null()) return;
  position = header;
  for (std::size_t layer = 1; layer < widths_.size(); ++layer) {
    const std::size_t row_bytes = (widths_[layer - 1] + 1) * sizeof(float);
    for (const Partition::Table which : all_tables) {
      const std::string table =
          ranks_.share(std::string(rest.substr(0, widths_[layer] * row_bytes)));
      rest.remove_prefix(std::min(rest.size(), table.size()));
      const std::span own = partition_.table(layer, which);
      table.copy(reinterpret_cast<char*>(own.data()), own.size_bytes(),
                 partition_.share_of(layer).first * row_bytes);
    }
  }
}

void Checkpoint::save(const Position& position) {
  std::optional<NewFile> file;
  if (ranks_.own() == 0) file.emplace(file_).write(checkpoint_kind.start(position));
  for (std::size_t layer = 1; layer < widths_.size(); ++layer) {
    for (const Partition::Table which : all_tables) {
      const std::string table = whole(layer, which);
      if (file) file->write(table);
    }
  }
  if (file) file->commit();
}

std::vector<float> Checkpoint::weights() {
  std::string bytes;
  for (std::size_t layer = 1; layer < widths_.size(); ++layer)
    bytes += whole(layer, Partition::weights);
  std::string_view rest = bytes;
  return take_numbers<float>(rest, rest.size() / sizeof(float));
}

std::string Checkpoint::whole(std::size_t layer, Partition::Table which) {
  const std::span own = partition_.table(layer, which);
  std::string all;
  for (const std::string& part :
       ranks_.collect({reinterpret_cast<const char*>(own.data()), own.size_bytes()}))
    all += part;
  return all;
}

}  // namespace brood::nn::ranks
