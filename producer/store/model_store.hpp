// Decides whose models a study keeps: the fittest few, and the Pareto front of quality and cost.
#pragma once

#include "producer/store/records.hpp"

namespace brood::producer {

class ModelStore {
 public:
  static constexpr std::size_t fittest = 5;

  /// `kept` has the order of `StudyReader::kept`.
  explicit ModelStore(std::vector<Kept> kept = {}) : kept_(std::move(kept)) {}

  /// It only ever gets stricter, so a model that is wanted now was wanted when its task left.
  KeepRule rule() const;
  /// Gives those that are no longer worth keeping.
  std::vector<IndividualId> add(const Kept& newcomer);
  bool has(IndividualId id) const;
  /// The cheapest first.
  std::vector<Kept> front() const;

 private:
  std::vector<Kept> kept_;  // The fittest first, and among equals the earliest.
};

}  // namespace brood::producer
