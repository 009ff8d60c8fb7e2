#include "producer/store/best_models.hpp"

#include <algorithm>
#include <ranges>

#include "common/log.hpp"

namespace brood::producer {

BestModels::BestModels(StudyFolder folder, const Roles& roles) : folder_(std::move(folder)) {
  for (const Roles::Entry& role : roles.all()) by_role_.try_emplace(role.name);
}

void BestModels::resume(StudyReader& reader) {
  for (auto& [role, standing] : by_role_) {
    standing.models = ModelStore(reader.kept(role));
    const auto best = reader.best(role);
    standing.best_fitness = best ? best->fitness : -HUGE_VAL;
  }
  remove_stray_models();
}

KeepRule BestModels::keep_rule(const Batch& batch) const {
  return by_role_.at(batch.role()).models.rule();
}

void BestModels::fetch_models(const Batch& batch, std::vector<Outcome>& outcomes,
                              const Fetch& fetch) const {
  IndividualId next_id = batch.first_id;
  for (Outcome& outcome : outcomes) {
    const IndividualId id = next_id++;
    if (outcome.files.empty()) continue;
    if (!keep_rule(batch).wants(outcome)) {
      outcome.files.clear();
      continue;
    }
    fs::create_directories(folder_.models());
    const auto download = [&](const auto& file) {
      const auto& [kind, hash] = file;
      return fetch(hash, folder_.model_file(id, kind));
    };
    if (!std::ranges::all_of(outcome.files, download)) {
      log::warn("the router no longer has the model of individual {}", id);
      outcome.files.clear();
    }
  }
}

bool BestModels::add(IndividualId id, const Candidate& candidate, const Outcome& outcome,
                     StudyWriter& writer) {
  if (!outcome.fitness) return false;
  Standing& standing = by_role_.at(candidate.role);
  if (!outcome.files.empty()) {
    writer.keep(id);
    const Kept newcomer{.id = id, .fitness = *outcome.fitness, .tradeoff = outcome.tradeoff};
    for (const IndividualId other : standing.models.add(newcomer)) {
      writer.discard(other);
      discarded_.push_back(other);
    }
  }
  if (*outcome.fitness <= standing.best_fitness) return false;
  standing.best_fitness = *outcome.fitness;
  writer.improve(id, candidate.role);
  return true;
}

void BestModels::remove_discarded() {
  for (const IndividualId id : std::exchange(discarded_, {})) {
    for (const std::string_view kind : model_kinds) fs::remove(folder_.model_file(id, kind));
  }
}

bool BestModels::is_kept(IndividualId id) const {
  return std::ranges::any_of(std::views::values(by_role_),
                             [&](const Standing& standing) { return standing.models.has(id); });
}

/// A crash can come between a download and its commit, or between a commit and a removal.
void BestModels::remove_stray_models() const {
  if (!fs::exists(folder_.models())) return;
  for (const fs::path& file : fs::directory_iterator(folder_.models())) {
    const std::string name = file.filename();
    const IndividualId id = std::strtoll(name.c_str(), nullptr, 10);
    const bool is_model = std::ranges::any_of(
        model_kinds, [&](std::string_view kind) { return file == folder_.model_file(id, kind); });
    if (name.starts_with(NewFile::prefix) || (is_model && !is_kept(id))) fs::remove(file);
  }
}

}  // namespace brood::producer
