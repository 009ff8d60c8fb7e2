// One network on one cart, a step at a time.
#pragma once

#include "tasks/control/control.hpp"
#include "tasks/control/double_pole/cart.hpp"

namespace brood::poles {

constexpr double max_force = 10;

class Episode {
 public:
  Episode(const Cart& cart, const control::Wiring& wiring, const control::Team& team,
          const State& start)
      : cart_(cart), wiring_(wiring), team_(team), state_(start) {}

  /// False if that step failed.
  bool step();
  /// Whether it lasts until it has done so many steps in all.
  bool lasts(int steps);

  const State& state() const { return state_; }
  int steps() const { return steps_; }
  double last_force() const { return force_; }

 private:
  double output();

  const Cart& cart_;
  const control::Wiring& wiring_;
  const control::Team& team_;
  State state_;
  std::array<double, control::max_hidden> activations_{};
  double force_ = 0;
  int steps_ = 0;
};

}  // namespace brood::poles
