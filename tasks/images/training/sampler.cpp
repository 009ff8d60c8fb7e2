#include "tasks/images/training/sampler.hpp"

#include <algorithm>

namespace brood::images {

BalancedSampler::BalancedSampler(std::span<const int> classes, std::size_t epoch_size,
                                 double balance, double mining)
    : classes_(std::ranges::max(classes) + 1), mining_(mining), hardness_(classes.size()) {
  for (std::size_t i = 0; i < classes.size(); ++i) classes_[classes[i]].examples.push_back(i);
  std::erase_if(classes_, [](const Class& one) { return one.examples.empty(); });
  const double equal_share = 1 / static_cast<double>(classes_.size());
  for (Class& one : classes_) {
    const double own_share =
        static_cast<double>(one.examples.size()) / static_cast<double>(classes.size());
    const double wanted =
        std::lerp(own_share, equal_share, balance) * static_cast<double>(epoch_size);
    one.per_epoch = std::max(1LL, std::llround(wanted));
  }
}

const std::vector<std::size_t>& BalancedSampler::next_epoch(Random& random) {
  epoch_.clear();
  for (Class& one : classes_) {
    for (std::size_t left = one.per_epoch - add_hard_examples(one, random); left > 0; --left) {
      if (one.next == 0) random.shuffle(one.examples);
      epoch_.push_back(one.examples[one.next]);
      one.next = (one.next + 1) % one.examples.size();
    }
  }
  random.shuffle(epoch_);
  return epoch_;
}

void BalancedSampler::note(std::size_t example, float error) {
  hardness_[example] = std::lerp(hardness_[example], error, 0.2F);
}

/// Systematic sampling: the examples lie end to end, each as long as it is hard, under a comb.
std::size_t BalancedSampler::add_hard_examples(const Class& one, Random& random) {
  const auto count = static_cast<std::size_t>(mining_ * static_cast<double>(one.per_epoch));
  if (count == 0) return 0;
  double total = 0;
  for (const std::size_t example : one.examples) total += hardness_[example];
  const double spacing = total / static_cast<double>(count);
  double left = random.uniform(0, spacing);
  std::size_t added = 0;
  for (const std::size_t example : one.examples) {
    for (left -= hardness_[example]; left < 0 && added < count; ++added) {
      epoch_.push_back(example);
      left += spacing;
    }
  }
  return added;
}

}  // namespace brood::images
