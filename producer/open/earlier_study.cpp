#include "producer/open/earlier_study.hpp"

#include <fmt/ranges.h>

#include <ranges>
#include <set>

#include "common/crypto.hpp"
#include "nn/model_file.hpp"
#include "producer/report/individual.hpp"
#include "producer/tuning/trials.hpp"

namespace brood::producer {
namespace {

constexpr int most_parents = 5;

Candidate inherited(Genome genome, const Roles::Entry& role) {
  return {.genome = std::move(genome), .origin = Origin::inherited, .role = role.name};
}

/// In every way that the problem has for the network, or else only in the likeliest. False if the
/// network does not suit the study.
bool adopt(const Genome& foreign, const std::optional<nn::Model>& model, bool in_every_way,
           const Roles::Entry& role, OpenedStudy& study) {
  auto genomes = role.problem->as<ConvolutionalProblem>()->adopt(foreign);
  if (genomes.empty()) return false;
  if (!in_every_way) genomes.resize(1);
  std::optional<std::string> weights;
  if (model) weights = StartWeights(study.folder().weights()).write(nn::pack(*model));
  for (Genome& genome : genomes)
    study.beginning.inherited.emplace_back(inherited(std::move(genome), role)).start = weights;
  return true;
}

/// So that reports can set the old model beside the new.
void keep_for_comparison(const nn::Model& model, OpenedStudy& study) {
  const std::string bytes = nn::pack(model);
  write_file(study.folder().earlier_model(), bytes);
  study.definition.earlier_model_hash = sha256(bytes);
}

void require_random_origin(const Definition& definition) {
  const AlgorithmKind& algorithm = algorithm_kind_of(definition);
  if (std::ranges::count(algorithm.origins, Origin::random, &OriginStory::origin) == 0)
    throw Misuse("{} cannot start from given genomes; sliding and random can", algorithm.name);
}

/// A leader's validations are one network, of which only the fittest is taken.
std::string inherit_models(StudyReader& earlier, const std::string& earlier_role,
                           const Roles::Entry& role, OpenedStudy& study) {
  const std::vector<Kept> kept = earlier.kept(earlier_role);
  std::vector<IndividualId> taken;
  std::set<Genome> seen;
  for (const IndividualId id : std::views::transform(kept, &Kept::id)) {
    const Genome genome = earlier.genome(id).value_or(Genome());
    if (std::ssize(taken) == most_parents || !seen.insert(genome).second) continue;
    const std::optional<nn::Model> model = model_of(earlier, id);
    if (!model || !adopt(genome, model, taken.empty(), role, study)) continue;
    if (taken.empty() && study.definition.earlier_model_hash.empty())
      keep_for_comparison(*model, study);
    taken.push_back(id);
  }
  if (taken.empty()) return "";
  return fmt::format("the layers and weights of individual{} {}", taken.size() > 1 ? "s" : "",
                     fmt::join(taken, ", "));
}

/// Only its own problem can say whether a genome suits other settings.
std::string inherit_genomes(StudyReader& earlier, const std::string& earlier_role,
                            const Roles::Entry& role, OpenedStudy& study) {
  const Definition before = earlier.definition();
  if (before.problem.settings != study.definition.problem.settings ||
      before.training_hash != study.definition.training_hash) {
    throw Misuse("the genomes of {} suit only its own settings and data", before.problem.name);
  }
  std::vector<Candidate>& candidates = study.beginning.inherited;
  for (const IndividualId id : earlier.fittest(earlier_role, most_parents)) {
    const Genome genome = earlier.genome(id).value_or(Genome());
    if (!genome.is_null()) candidates.push_back(inherited(genome, role));
  }
  return candidates.empty() ? "" : fmt::format("the best {} genomes", candidates.size());
}

}  // namespace

void copy_data(StudyReader& earlier, OpenedStudy& study) {
  const Definition before = earlier.definition();
  for (const auto& [name, value] : study.definition.problem.settings.items()) {
    const bool is_free = std::ranges::count(before.problem_kind().search_settings, name) > 0;
    if (!is_free && value != before.problem.settings.at(name))
      throw Misuse("with another {} the data must be read again; pass it too", name);
  }
  earlier.data();  // Refuses damaged files.
  const StudyFolder& from = earlier.folder();
  for (const fs::path& file : {from.training_data(), from.test_data(), from.earlier_test_data(),
                               from.fingerprint(), from.shards()}) {
    if (fs::exists(file))
      fs::copy(file, study.folder().path / file.filename(), fs::copy_options::recursive);
  }
  const Definition own = std::exchange(study.definition, before);
  study.definition.problem = own.problem;
  study.definition.algorithm = own.algorithm;
  study.definition.seed = own.seed;
  study.definition.first_format = own.first_format;
  study.definition.earlier_model_hash.clear();
}

void inherit_best(StudyReader& earlier, const Roles& roles, OpenedStudy& study) {
  require_random_origin(study.definition);
  const Roles before = earlier.definition().make_roles();
  const std::string name = fs::weakly_canonical(earlier.folder().path).filename();
  for (const Roles::Entry& role : roles.all()) {
    const Roles::Entry* same = before.titled(role.title);
    const std::string& earlier_role = (same != nullptr ? *same : before.main()).name;
    const bool has_weights = role.problem->as<ConvolutionalProblem>() != nullptr;
    const std::string taken =
        (has_weights ? inherit_models : inherit_genomes)(earlier, earlier_role, role, study);
    if (taken.empty()) throw Misuse("{} has found nothing that suits this study", name);
    study.definition.data_summary["notes"].push_back(fmt::format(
        "{} starts from {} of {}.", roles.several() ? "The " + role.title : "It", taken, name));
  }
}

void inherit_network(const NetworkSource& source, const Roles& roles, OpenedStudy& study) {
  require_random_origin(study.definition);
  if (roles.main().problem->as<ConvolutionalProblem>() == nullptr)
    throw Misuse("a study of {} starts only from another study's folder", source.problem.name);
  const std::string name = source.path.filename();
  for (const Roles::Entry& role : roles.all()) {
    // New weights need the full learning rate, which is not the likeliest way.
    if (!adopt(source.required_genome(), source.model, true, role, study))
      throw Misuse("the network of {} does not suit this study's data and limits", name);
  }
  if (source.model) {
    // A file may lack the layer that decodes, which its genome brings back.
    Random random(study.definition.seed);
    const nn::Model whole = roles.main().problem->as<ConvolutionalProblem>()->inherit(
        source.required_genome(), *source.model, random);
    if (whole.network.weight_count() == source.model->network.weight_count() &&
        whole.network.input() == source.model->network.input())
      keep_for_comparison(whole, study);
  }
  study.definition.data_summary["notes"].push_back(
      fmt::format("It starts from the layers{} of {}.", source.model ? " and weights" : "", name));
}

void inherit_trials(StudyReader& earlier, const TunableProblem& problem, OpenedStudy& study) {
  std::vector<GivenTrial> trials;
  earlier.visit_latest_and_fittest(
      Trials::latest, Trials::fittest,
      [&](IndividualId, const Genome& genome, const Outcome& outcome) {
        if (outcome.is_struck) return;
        const Outcome judged = outcome.metrics.empty() ? outcome : problem.judged(outcome.metrics);
        if (judged.metrics.empty() && !outcome.metrics.empty())
          throw Misuse("the trials of {} do not suit this study: {}",
                       earlier.folder().path.string(), judged.error);
        trials.push_back({genome, judged});
      });
  const std::string name = fs::weakly_canonical(earlier.folder().path).filename();
  study.definition.data_summary["notes"].push_back(
      admit_trials(std::move(trials), name, problem, study));
}

std::string admit_trials(std::vector<GivenTrial> trials, const std::string& source,
                         const TunableProblem& problem, OpenedStudy& study) {
  std::size_t taken = 0;
  std::string fault;
  for (GivenTrial& trial : trials) {
    try {
      study.given_trials.push_back({problem.completed(trial.genome), std::move(trial.outcome)});
      ++taken;
    } catch (const Misuse& error) {
      if (fault.empty()) fault = error.what();
    }
  }
  if (fault.empty()) return fmt::format("It has the {} trials of {}.", taken, source);
  if (taken == 0) throw Misuse("no trial of {} suits this study; in the first, {}", source, fault);
  return fmt::format("It has {} of the {} trials of {}. In the first that is left out, {}.", taken,
                     trials.size(), source, fault);
}

}  // namespace brood::producer
