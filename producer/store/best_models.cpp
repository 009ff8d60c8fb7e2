#include "producer/store/best_models.hpp"

#include <algorithm>
#include <ranges>

#include "common/log.hpp"

namespace brood::producer {

BestModels::BestModels(StudyFolder folder, const Roles& roles) : folder_(std::move(folder)) {
  for (const Roles::Entry& role : roles.all()) by_role_.try_emplace(role.name);
}

void BestModels::resume(StudyReader& reader) {
  for (auto& [role, of_role] : by_role_) {
    of_role.models = ModelStore(reader.kept(role));
    const auto best = reader.best(role);
    of_role.best_fitness = best ? best->fitness : -HUGE_VAL;
  }
  remove_stray_models();
}

void fetch_models(const StudyFolder& folder, IndividualId first_id, std::vector<Outcome>& outcomes,
                  const KeepRule& rule, const Fetch& fetch) {
  IndividualId next_id = first_id;
  for (Outcome& outcome : outcomes) {
    const IndividualId id = next_id++;
    if (outcome.files.empty()) continue;
    if (!rule.wants(outcome)) {
      outcome.files.clear();
      continue;
    }
    fs::create_directories(folder.models());
    const auto download = [&](const auto& file) {
      const auto& [kind, hash] = file;
      return fetch(hash, folder.model_file(id, kind));
    };
    if (!std::ranges::all_of(outcome.files, download)) {
      log::warn("the router no longer has the model of individual {}", id);
      outcome.files.clear();
    }
  }
}

bool BestModels::add(IndividualId id, const std::string& role, const Outcome& outcome,
                     StudyWriter& writer) {
  if (!outcome.fitness) return false;
  OfRole& of_role = by_role_.at(role);
  if (!outcome.files.empty()) {
    writer.keep(id);
    const Kept newcomer{.id = id, .fitness = *outcome.fitness, .tradeoff = outcome.tradeoff};
    for (const IndividualId other : of_role.models.add(newcomer)) {
      writer.discard(other);
      discarded_.push_back(other);
    }
  }
  if (*outcome.fitness <= of_role.best_fitness) return false;
  of_role.best_fitness = *outcome.fitness;
  writer.improve(id, role);
  return true;
}

void BestModels::remove_discarded() {
  for (const IndividualId id : std::exchange(discarded_, {})) {
    for (const std::string_view kind : model_kinds) fs::remove(folder_.model_file(id, kind));
  }
}

bool BestModels::is_kept(IndividualId id) const {
  return std::ranges::any_of(std::views::values(by_role_),
                             [&](const OfRole& of_role) { return of_role.models.has(id); });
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
