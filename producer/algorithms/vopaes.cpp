// VOPAES, a canonical strategy that never waits. Every entry is overwritten in turn, as in a
// generation, and versions keep elites of different generations from being averaged.
#include <algorithm>

#include "producer/algorithms/strategy.hpp"

namespace brood::producer {
namespace {

class Vopaes : public FixedStrategy {
 public:
  Vopaes(const Json& settings, const Problem& problem)
      : FixedStrategy("vopaes", settings, problem) {
    members_.resize(size_);
  }

  std::optional<Candidate> ask(Random& random) override {
    Ranking parents = elites();
    const std::int64_t version = parents.empty() ? 0 : parents.front()->version;
    std::erase_if(parents, [&](const Sample* elite) { return elite->version != version; });
    return child_of(parents, {.entry = next_entry(), .version = version + 1}, random);
  }

 private:
  /// The stalest of those with the fewest results to come. With as many slots as entries, each slot
  /// then has an entry of its own, as the thesis's threads do.
  std::size_t next_entry() const {
    std::vector<std::pair<int, std::int64_t>> claims;
    claims.reserve(size_);
    for (const Sample& member : members_) claims.emplace_back(0, member.ticket);
    for (const auto& [ticket, sample] : pending_) ++claims[sample.entry].first;
    return std::ranges::min_element(claims) - claims.begin();
  }

  void take(Sample sample, Random&) override {
    Sample& entry = members_[sample.entry];
    if (sample.succeeded()) {
      entry = std::move(sample);
    } else {
      entry.ticket = sample.ticket;  // It has had its turn.
    }
  }
};

}  // namespace

AlgorithmKind vopaes_kind() {
  return {.name = "vopaes",
          .help = "Like es, but it never waits: it averages only elites of one version.",
          .settings = FixedStrategy::settings(),
          .make = make_algorithm<Vopaes>,
          .origins = {sampled_origin()},
          .takes = AlgorithmKind::Takes::vectors};
}

}  // namespace brood::producer
