// Runs ONNX files with ONNX Runtime, which only `brood-torch` links.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "common/json.hpp"
#include "nn/onnx_schema.hpp"

namespace brood::nn {

/// Any model of float or double tensors whose first axis is the batch.
class OnnxSession {
 public:
  /// `name` is for messages.
  OnnxSession(const std::string& bytes, const std::string& name);

  const Json& description() const { return description_; }
  /// The sizes of each.
  const std::vector<Sizes>& inputs() const;
  const std::vector<Sizes>& outputs() const;
  std::vector<std::vector<float>> run(std::vector<std::vector<float>> inputs,
                                      std::int64_t batch) const;
  /// Converts those inputs and outputs that are floats.
  std::vector<std::vector<double>> run_doubles(const std::vector<std::vector<double>>& inputs,
                                               std::int64_t batch) const;

 private:
  struct Runtime;
  std::shared_ptr<Runtime> runtime_;
  Json description_ = Json::object();
};

}  // namespace brood::nn
