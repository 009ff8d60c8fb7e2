// Monte Carlo tree search by UCT (Kocsis and Szepesvári, 2006), over the decisions that build a
// genome. Each candidate adds a node, and makes its later decisions at random.
#include <deque>

#include "producer/algorithms/algorithm.hpp"
#include "tasks/contract/families/convolutional.hpp"
#include "tasks/contract/families/tunable.hpp"
#include "tasks/contract/packing.hpp"

namespace brood::producer {
namespace {

/// The whole tree is saved with every commit.
constexpr std::size_t max_nodes = 20'000;
/// A reward is the share of so many of the latest results that it beats, so no scale matters.
constexpr std::size_t remembered_results = 50;

using Decide = std::function<Genome(const Choose&, Random&)>;

Decide decisions_of(const Problem& problem) {
  if (const auto* networks = problem.as<ConvolutionalProblem>())
    return std::bind_front(&ConvolutionalProblem::decide, networks);
  return std::bind_front(&TunableProblem::decide,
                         &problem_as<TunableProblem>(problem, "tree_search", "a row of decisions"));
}

class TreeSearch : public Algorithm {
 public:
  TreeSearch(const Json& settings, const Problem& problem)
      : decide_(decisions_of(problem)), exploration_(settings.at("exploration")) {}

  std::optional<Candidate> ask(Random& random) override {
    std::size_t last = 0;
    bool is_in_tree = true;
    // A visit counts from now on, with no reward as yet, so that those in flight take other paths.
    ++nodes_[0].visits;
    const auto choose = [&](std::size_t options) {
      if (!is_in_tree) return random.below(options);
      const std::size_t option = best_option(last, options, random);
      is_in_tree = children_.contains({last, option});
      if (!is_in_tree && nodes_.size() == max_nodes) return option;
      if (!is_in_tree) add({.parent = last, .option = option});
      last = children_.at({last, option});
      ++nodes_[last].visits;
      return option;
    };
    Genome genome = decide_(choose, random);
    return Candidate{.genome = std::move(genome),
                     .origin = Origin::tree,
                     .ticket = static_cast<std::int64_t>(last)};
  }

  void tell(IndividualId, Candidate candidate, std::optional<double> fitness, Random&) override {
    if (!fitness) return;
    results_.push_back(*fitness);
    if (results_.size() > remembered_results) results_.pop_front();
    const auto beaten =
        std::ranges::count_if(results_, [&](double other) { return other <= *fitness; });
    const double reward = static_cast<double>(beaten) / static_cast<double>(results_.size());
    for (auto node = static_cast<std::size_t>(candidate.ticket); node != 0;
         node = nodes_[node].parent)
      nodes_[node].rewards += reward;
  }

  Json save() const override {
    std::vector<double> numbers;
    for (const auto& [parent, option, visits, rewards] : nodes_)
      numbers.insert(numbers.end(),
                     {static_cast<double>(parent), static_cast<double>(option), visits, rewards});
    return {{"nodes", pack_numbers(numbers)}, {"results", results_}};
  }

  void restore(const Json& state, const Lookup&) override {
    state.at("results").get_to(results_);
    const std::vector<double> numbers = unpack_numbers(state.at("nodes"));
    nodes_ = {{.visits = numbers.at(2)}};
    children_.clear();
    for (std::size_t i = 4; i + 3 < numbers.size(); i += 4)
      add({static_cast<std::size_t>(numbers[i]), static_cast<std::size_t>(numbers[i + 1]),
           numbers[i + 2], numbers[i + 3]});
  }

 private:
  struct Node {
    std::size_t parent = 0;
    std::size_t option = 0;
    double visits = 0;
    double rewards = 0;
  };

  void add(const Node& node) {
    children_[{node.parent, node.option}] = nodes_.size();
    nodes_.push_back(node);
  }

  /// One that was never taken comes first.
  std::size_t best_option(std::size_t parent, std::size_t options, Random& random) const {
    std::vector<double> bounds(options);
    for (std::size_t option = 0; option < options; ++option) {
      const auto child = children_.find({parent, option});
      if (child == children_.end()) {
        bounds[option] = 1e9 + random.uniform();
        continue;
      }
      const Node& node = nodes_[child->second];
      bounds[option] = node.rewards / node.visits +
                       exploration_ * std::sqrt(std::log(nodes_[parent].visits) / node.visits);
    }
    return std::ranges::max_element(bounds) - bounds.begin();
  }

  Decide decide_;
  double exploration_;
  std::vector<Node> nodes_ = {Node()};                                   // The root first.
  std::map<std::pair<std::size_t, std::size_t>, std::size_t> children_;  // By parent and option.
  std::deque<double> results_;
};

}  // namespace

AlgorithmKind tree_search_kind() {
  return {.name = "tree_search",
          .help = "Monte Carlo tree search, over the halves of ranges or over a network's layers.",
          .settings = {Setting::real("exploration", 0.3, 0, 10,
                                     "How much it favours options that it has seldom taken.")},
          .make = make_algorithm<TreeSearch>,
          .origins = {{Origin::tree, "Chosen in the tree"}},
          .takes = AlgorithmKind::Takes::decisions};
}

}  // namespace brood::producer
