#include "producer/open/study_data.hpp"

#include "common/crypto.hpp"
#include "common/log.hpp"

namespace brood::producer {
namespace {

std::string store_hashed(const fs::path& file, const std::string& bytes) {
  write_file(file, bytes);
  return sha256(bytes);
}

void remove_unused(const std::vector<std::string>& hashes, const Data& data,
                   const fs::path& shards) {
  for (const std::string& hash : hashes) {
    if (std::ranges::count(data.training_shards, hash) +
            std::ranges::count(data.test_shards, hash) ==
        0)
      fs::remove(shards / hash);
  }
}

}  // namespace

void store_data(OpenedStudy& study, const fs::path& path, StudyReader* earlier) {
  const StudyFolder& folder = study.folder();
  Definition& definition = study.definition;
  const fs::path shards = study.pending->staging();
  const ProblemKind& kind = definition.problem_kind();
  Data data = kind.load_data(definition.problem.settings, path, shards);
  if (earlier != nullptr) {
    const std::vector<std::string> replaced = data.training_shards;
    kind.mix_data(definition.problem.settings, data, earlier->data(), shards);
    remove_unused(replaced, data, shards);
  }
  if (!fs::is_empty(shards)) fs::rename(shards, folder.shards());
  definition.training_hash = store_hashed(folder.training_data(), data.training);
  if (!data.test.empty()) definition.test_hash = store_hashed(folder.test_data(), data.test);
  if (!data.earlier_test.empty())
    definition.earlier_test_hash = store_hashed(folder.earlier_test_data(), data.earlier_test);
  if (!data.fingerprint.empty())
    definition.fingerprint_hash =
        store_hashed(folder.fingerprint(), to_text(data.fingerprint.to_json()));
  definition.training_shards = data.training_shards;
  definition.test_shards = data.test_shards;
  definition.data_summary = data.summary;
  definition.data_summary["name"] = fs::weakly_canonical(fs::absolute(path)).filename().string();
}

void store_unlabelled_data(OpenedStudy& study, const fs::path& path) {
  const StudyFolder& folder = study.folder();
  Definition& definition = study.definition;
  const UnlabelledData& unlabelled = definition.problem_kind().unlabelled;
  Data data{.training = read_file(folder.training_data()),
            .test = definition.test_hash.empty() ? "" : read_file(folder.test_data()),
            .summary = definition.data_summary,
            .test_shards = definition.test_shards};
  unlabelled.add(data, path, folder.shards());
  remove_unused(definition.training_shards, data, folder.shards());
  definition.training_hash = store_hashed(folder.training_data(), data.training);
  definition.training_shards = data.training_shards;
  definition.data_summary = data.summary;
  definition.unlabelled_digest = unlabelled.digest_of(path);
}

void refuse_other(const StudyFolder& folder, std::string_view difference) {
  throw Misuse("{} holds a study with {}; pass another --out to start a new one",
               folder.path.string(), difference);
}

/// Packing and splitting change between releases, so only the fingerprints are compared.
void require_same_data(const Definition& stored, const fs::path& path, PendingFolder& pending) {
  const StudyFolder& folder = pending.folder();
  const ProblemKind& kind = stored.problem_kind();
  if (kind.load_data == nullptr)
    refuse_other(folder, fmt::format("the problem {}, which takes no data", kind.name));
  if (stored.fingerprint_hash.empty()) {
    log::info(
        "{} has no fingerprint of its files, so it goes on with its stored data; {} is not read",
        folder.path.string(), path.string());
    return;
  }
  const auto before = datasets::Fingerprint::from_json(
      Json::parse(read_intact(folder.fingerprint(), stored.fingerprint_hash)));
  const Json& settings = stored.problem.settings;
  const auto now = kind.fingerprint_of != nullptr
                       ? kind.fingerprint_of(settings, path)
                       : kind.load_data(settings, path, pending.staging()).fingerprint;
  if (const auto changes = now.changes_since(before))
    refuse_other(folder, fmt::format("other data than {} ({})", path.string(), *changes));
}

void require_same_unlabelled_data(const Definition& stored, const fs::path& path,
                                  const StudyFolder& folder) {
  if (stored.unlabelled_digest.empty()) refuse_other(folder, "no unlabelled data");
  if (stored.problem_kind().unlabelled.digest_of(path) != stored.unlabelled_digest)
    refuse_other(folder, fmt::format("other unlabelled data than {}", path.string()));
}

}  // namespace brood::producer
