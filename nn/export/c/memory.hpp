// What a network takes as exported C. It follows from the layers alone, so a breeder can ask.
#pragma once

#include "nn/export/c/plan.hpp"

namespace brood::nn::c {

struct Memory {
  /// `max_boxes` matters only to a frame detector.
  static Memory of(const Plan& plan, std::size_t max_boxes);
  static Memory of(const Network& network, bool int8, std::size_t max_boxes);
  static Memory of(const Model& model);

  std::size_t ram_bytes() const { return scratch_bytes + stack_bytes; }

  std::size_t weight_bytes = 0;  // All constants of the steps, without the code.
  std::size_t scratch_bytes = 0;
  std::size_t stack_bytes = 0;  // Known only for image models.
};

inline Numbers numbers_of(const Model& model) {
  return model.int8 ? Numbers::int8 : Numbers::floats;
}

}  // namespace brood::nn::c
