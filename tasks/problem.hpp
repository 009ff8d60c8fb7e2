// What a search needs to know of a problem. Evaluating a genome is another target's job.
#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "common/random.hpp"
#include "tasks/settings.hpp"

namespace brood {

/// Only its problem looks inside.
using Genome = Json;

/// Shows what an individual gets wrong, from the validation outputs that were kept with it.
class Reviewer {
 public:
  virtual ~Reviewer() = default;
  virtual Json review(std::string_view outputs) const = 0;
  /// A validation example as PNG; empty if there is none of that index.
  virtual std::string picture(std::size_t index) const = 0;
};

/// Every genome that it gives is valid and within the problem's limits.
class Problem {
 public:
  virtual ~Problem() = default;

  virtual Genome random(Random& random) const = 0;
  virtual Genome mutate(Genome genome, int mutations, Random& random) const = 0;
  virtual Genome cross(const Genome& first, const Genome& second, Random& random) const = 0;

  /// A network's layers, each with `name`, `details`, `shape`, `macs` and `weights`.
  virtual Json layers(const Genome&) const { return Json::array(); }
  /// What an outcome's `quality` and `cost` are called, if it has them.
  virtual Json axes() const { return nullptr; }
  virtual std::unique_ptr<Reviewer> reviewer(const std::filesystem::path& /*data*/) const {
    return nullptr;
  }
};

/// The user's files, packed to travel.
struct Data {
  std::string training;  // With the validation split.
  std::string test;      // Never leaves the study's folder. Empty if there is no test split.
  Json summary;          // Has `notes`, a list of sentences for the user.
};

struct ProblemKind {
  std::string name;
  std::string help;
  Declaration settings;
  std::unique_ptr<Problem> (*make)(const Json& settings, const Json& data_summary);
  /// Null for a problem that takes no data.
  Data (*load_data)(const Json& settings, const std::filesystem::path& path) = nullptr;
  /// Such a problem is evaluated by `brood-torch`, one candidate to a task.
  bool trains_networks = false;
};

const std::vector<ProblemKind>& problem_kinds();

/// Takes each element of an array from either parent. It is as long as `first`.
Genome cross_elements(Genome first, const Genome& second, Random& random);

}  // namespace brood
