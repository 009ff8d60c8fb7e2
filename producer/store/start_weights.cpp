#include "producer/store/start_weights.hpp"

#include "common/blob_file.hpp"
#include "common/crypto.hpp"

namespace brood::producer {

void StartWeights::fetch(std::vector<Outcome>& outcomes, const KeepRule& rule,
                         const Fetch& fetch) const {
  for (Outcome& outcome : outcomes) {
    if (!rule.wants_weights(outcome)) outcome.weights.clear();
    for (std::string* hash : {&outcome.weights, &outcome.taught_data}) {
      if (hash->empty()) continue;
      fs::create_directories(folder_);
      if (!fetch(*hash, folder_ / *hash)) hash->clear();
    }
  }
}

std::string StartWeights::write(std::string_view bytes) const {
  fs::create_directories(folder_);
  return write_blob(folder_, bytes);
}

std::optional<std::string> StartWeights::download(const std::string& hash,
                                                  const Fetch& fetch) const {
  if (!fetch(hash, folder_ / hash)) return std::nullopt;
  std::string bytes = read_file(folder_ / hash);
  fs::remove(folder_ / hash);
  return bytes;
}

bool StartWeights::has(const std::string& hash) const {
  return fs::is_regular_file(folder_ / hash) && sha256(read_file(folder_ / hash)) == hash;
}

void StartWeights::keep_only(const std::set<std::string>& hashes) const {
  if (!fs::exists(folder_)) return;
  for (const fs::path& file : fs::directory_iterator(folder_)) {
    const std::string name = file.filename();
    if (name.starts_with(NewFile::prefix) || (is_sha256(name) && !hashes.contains(name)))
      fs::remove(file);
  }
}

}  // namespace brood::producer
