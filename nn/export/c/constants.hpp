// Prints the weights of steps as C arrays, in the layouts that the loops read.
#pragma once

#include "nn/int8/integer_model.hpp"

namespace brood::nn::c {

class Constants {
 public:
  /// Each takes a linear step, and gives the arguments by which a loop gets its arrays.
  std::string add_step(StepId id, const Block& block);
  std::string add_step(StepId id, const Layer& layer, const IntegerStep& step, int input_zero);

  /// What turns the levels of an int8 model's output into floats, or into boxes.
  void add_output_grids(std::span<const Grid> grids, bool are_boxes);

  void add_floats(std::string_view name, std::span<const float> values);
  /// `type` is one of <stdint.h> with 8 or 32 bits.
  void add_integers(std::string_view type, std::string_view name,
                    std::span<const std::int32_t> values);

  std::string text;
  std::size_t bytes = 0;
};

}  // namespace brood::nn::c
