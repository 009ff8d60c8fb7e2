// Networks as ONNX files, and running such files with ONNX Runtime.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "tasks/nn/network.hpp"

namespace brood::nn {

/// A model that takes `image`, raw 0..255 floats as [batch, height, width, channels], and gives its
/// predictions under `output_name`. It has passed ONNX's checker.
std::string to_onnx(const Network& network, const Parameters& parameters,
                    const std::string& output_name);

class OnnxModel {
 public:
  /// `name` is for messages.
  OnnxModel(const std::string& bytes, const std::string& name);
  ~OnnxModel();

  Shape input() const { return input_; }
  int outputs() const { return outputs_; }

  /// From [sample][y][x][channel] to [sample][output].
  std::vector<float> predict(std::span<const std::uint8_t> pixels) const;

 private:
  struct Session;
  std::unique_ptr<Session> session_;
  Shape input_;
  int outputs_ = 0;
};

}  // namespace brood::nn
