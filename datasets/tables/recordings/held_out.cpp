#include "datasets/tables/recordings/held_out.hpp"

#include <set>

#include "datasets/tables/table.hpp"

namespace brood::datasets {

HeldOut::HeldOut(const Names& files, const RecordingsQuery& query) : files_(files) {
  std::map<std::string, std::size_t> positions;
  for (const std::string& file : files) {
    positions.emplace(column_key(file), splits_.size());
    splits_.push_back(split_named(*fs::path(file).begin()).value_or(Split::train));
  }
  std::set<std::size_t> named;
  const auto assign = [&](const Names& names, Split split) {
    for (const std::string& name : names) {
      auto file = positions.end();
      for (const char* suffix : {"", ".csv", ".tsv", ".txt"}) {
        if (file == positions.end()) file = positions.find(column_key(name + suffix));
      }
      if (file == positions.end()) {
        part_names_.push_back({name, split});
        continue;
      }
      if (!named.insert(file->second).second)
        throw Misuse("{} is named twice for the validation and the test", name);
      splits_[file->second] = split;
    }
  };
  assign(query.validation, Split::validation);
  assign(query.test, Split::test);
}

std::optional<Split> HeldOut::split_of_part(const std::string& whole, const std::string& own) {
  if (part_names_.empty()) return std::nullopt;
  parts_.push_back(fmt::format("{}#{}", whole, own));
  const std::set<std::string> keys{column_key(parts_.back()), column_key(own)};
  std::optional<Split> found;
  for (PartName& part : part_names_) {
    if (!keys.contains(column_key(part.name))) continue;
    if (found) throw Misuse("{} is named twice for the validation and the test", parts_.back());
    part.is_found = true;
    found = part.split;
  }
  return found;
}

void HeldOut::add(Recording recording, std::size_t file, Recordings& recordings) {
  const auto append = [&](Recording one, Split split) {
    recordings.all.push_back(std::move(one));
    recordings.given_splits.push_back(split);
  };
  Split split = splits_[file];
  if (recording.name != recording.file) {
    const std::string sensor = recording.name.substr(recording.file.size() + 1);
    split = split_of_part(recording.file, sensor).value_or(split);
  }
  const std::size_t runs = recording.run_names.size();
  std::vector<bool> stays(runs, true);
  for (std::size_t run = 0; run < runs; ++run) {
    const auto own_split = split_of_part(recording.name, recording.run_names[run]);
    if (!own_split) continue;
    std::vector<bool> takes(runs);
    takes[run] = true;
    stays[run] = false;
    Recording one = recording.of_runs(takes);
    one.name = parts_.back();
    append(std::move(one), *own_split);
  }
  const auto staying = static_cast<std::size_t>(std::ranges::count(stays, true));
  if (staying == runs) return append(std::move(recording), split);
  if (staying > 0) append(recording.of_runs(stays), split);
}

void HeldOut::check(const Recordings& recordings) const {
  for (const auto& [name, split, is_found] : part_names_) {
    if (is_found) continue;
    throw Misuse("{} names {}, but the files are {:.400}{}{:.400}", name_of(split), name,
                 first_few(files_, 20), parts_.empty() ? "" : ", and their sensors and runs are ",
                 first_few(parts_, 20));
  }
  if (std::ranges::count(recordings.given_splits, Split::train) == 0)
    throw Misuse("no file is left to train on");
}

}  // namespace brood::datasets
