// What every search needs to know of a problem. What else a problem can do is in `families/`, and
// evaluating a genome is another target's job.
#pragma once

#include <concepts>
#include <functional>
#include <iosfwd>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "common/random.hpp"
#include "tasks/contract/data.hpp"
#include "tasks/contract/outcome.hpp"
#include "tasks/contract/settings.hpp"

namespace brood {

namespace datasets {
struct Audit;
}
struct ForeignState;  // In families/convolutional.hpp.
// In model_use.hpp.
struct EvaluateRequest;
struct Findings;
struct LabelRequest;
struct PredictRequest;
struct RunnableModel;
struct TrainRequest;

/// Only its problem looks inside.
using Genome = Json;

/// Picks one of so many options, for a problem that builds a genome by one decision after another.
using Choose = std::function<std::size_t(std::size_t options)>;

/// Every genome that it gives is valid and within the problem's limits.
class Problem {
 public:
  virtual ~Problem() = default;

  virtual Genome random(Random& random) const = 0;
  virtual Genome mutate(Genome genome, int mutations, Random& random) const = 0;
  virtual Genome cross(const Genome& first, const Genome& second, Random& random) const = 0;

  /// Null unless the problem belongs to that family.
  template <std::derived_from<Problem> Family>
  const Family* as() const {
    return dynamic_cast<const Family*>(this);
  }
};

/// The name of each role, with the settings that `make` gets for it.
using RoleSettings = std::vector<std::pair<std::string, Json>>;

/// A problem's declaration. Its folder defines `ProblemKind problem_kind()`.
struct ProblemKind {
  std::string name;  // Also the type of its tasks.
  std::string help;
  Declaration settings;
  std::unique_ptr<Problem> (*make)(const Json& settings, const Json& data_summary);
  /// Null for a problem that takes no data.
  LoadData load_data = nullptr;
  /// The fingerprint alone, for a resume, which must take files that a new study would refuse. If
  /// null, `load_data` gives it.
  datasets::Fingerprint (*fingerprint_of)(const Json& settings,
                                          const std::filesystem::path& path) = nullptr;
  /// Null if it cannot keep an earlier study's data.
  MixData mix_data = nullptr;
  /// Null functions if it learns only from labels.
  UnlabelledData unlabelled = {};
  /// What `brood data` says of the files. Null as well for a problem that takes none.
  datasets::Audit (*audit)(const Json& settings, const std::filesystem::path& path) = nullptr;
  /// Whether data looks as if it were meant for this problem, however faulty it may be. Data that
  /// no problem recognises is for the first whose `audit` accepts it.
  bool (*recognises)(const std::filesystem::path& path) = nullptr;
  /// Of the problems that suit some data, the one with the highest is chosen.
  int precedence = 0;
  /// A user who gives one of these settings means this problem, whatever the data.
  std::vector<std::string> choosing_settings = {};
  /// Reads the state folder of DiTEF. Null if DiTEF has no such problem.
  ForeignState (*read_ditef_state)(const std::filesystem::path& folder) = nullptr;
  /// Null for a problem whose models all do the same job.
  RoleSettings (*roles)(const Json& settings) = nullptr;
  /// Of such a problem, a strategy's study stores only the genomes that were the best so far.
  bool has_large_genomes = false;
  /// For a study with these settings that names none.
  std::string (*algorithm)(const Json& settings) = [](const Json&) {
    return std::string("sliding");
  };
  /// In place of an algorithm's own, where it has such a setting.
  Json algorithm_defaults = Json::object();
  std::string fitness_split = "training";  // On which fitness is measured.
  std::string export_file = "best.json";   // The one that the terminal suggests.
  /// The settings that may change while the data stays as it was packed.
  std::vector<std::string> search_settings = {};
  /// Other task types that its evaluation serves alike.
  std::vector<std::string> aliases = {};
  /// The task type that `Evaluation::timing` serves.
  std::optional<std::string> timing_type = {};
  /// Its tasks may name teams of neurons, which `Evaluation::teams` serves.
  bool has_teams = false;
  /// The pictures that `WeightsProblem::view` gives: files of web/src/views/individual/.
  std::vector<std::string> views = {};
  /// A sentence that goes with every result.
  std::optional<std::string> caveat = {};
  /// `brood predict` and `brood evaluate`. Null if its models take no files.
  void (*predict)(const RunnableModel&, const PredictRequest&, std::ostream& out) = nullptr;
  Findings (*evaluate)(const RunnableModel&, const EvaluateRequest&) = nullptr;
  /// `brood compare` and `brood label`. Null if the command is not for its models.
  Findings (*compare)(const RunnableModel& first, const RunnableModel& second,
                      const EvaluateRequest&) = nullptr;
  void (*label)(const RunnableModel&, const LabelRequest&, std::ostream& out) = nullptr;
  /// Writes data for a demo into a new folder: `count` images, or its usual number for 0.
  void (*render)(const std::filesystem::path& folder, int count, std::uint64_t seed) = nullptr;
};

/// Those in `tasks/registry.hpp`.
const std::vector<ProblemKind>& problem_kinds();

/// Throws what is wrong unless the problem, which must have an `audit`, can read the data.
void require_readable(const ProblemKind& kind, const Json& settings,
                      const std::filesystem::path& data);

/// Takes each element of an array from either parent. It is as long as `first`.
Genome cross_elements(Genome first, const Genome& second, Random& random);

}  // namespace brood
