#include "tasks/summation/summation.hpp"

namespace brood::summation {
namespace {

class Summation : public Problem {
 public:
  explicit Summation(const Json& settings)
      : terms_(settings.at("terms")), largest_(settings.at("largest")) {}

  Genome random(Random& random) const override {
    Genome terms = Genome::array();
    for (int i = 0; i < terms_; ++i) terms.push_back(random.between(0, largest_));
    return terms;
  }

  Genome mutate(Genome terms, int mutations, Random& random) const override {
    for (int i = 0; i < mutations; ++i) {
      const std::size_t place = random.below(terms.size());
      terms[place] = random.between(0, largest_);
    }
    return terms;
  }

  Genome cross(const Genome& first, const Genome& second, Random& random) const override {
    return cross_elements(first, second, random);
  }

 private:
  int terms_;
  int largest_;
};

}  // namespace

ProblemKind problem_kind() {
  return {.name = "summation",
          .help = "Finds the numbers with the largest sum.",
          .settings = {Setting::integer("terms", 2, 1, 100'000, "How many numbers a genome has."),
                       Setting::integer("largest", 1337, 1, 1e9, "The largest that each may be.")},
          .make = [](const Json& settings, const Json&) -> std::unique_ptr<Problem> {
            return std::make_unique<Summation>(settings);
          }};
}

}  // namespace brood::summation
