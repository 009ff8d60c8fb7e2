#include "nn/runtime/onnx_session.hpp"

#include <onnxruntime_cxx_api.h>

#include <algorithm>

#include "common/errors.hpp"

namespace brood::nn {

struct OnnxSession::Runtime {
  static Ort::SessionOptions options() {
    Ort::SessionOptions one_thread;
    one_thread.SetIntraOpNumThreads(1);
    return one_thread;
  }

  static bool are_doubles(const auto& tensor) {
    return tensor.GetElementType() == ONNX_TENSOR_ELEMENT_DATA_TYPE_DOUBLE;
  }

  explicit Runtime(const std::string& bytes)
      : session(environment, bytes.data(), bytes.size(), options()) {
    for (std::size_t i = 0; i < session.GetInputCount(); ++i) {
      const Ort::TypeInfo type = session.GetInputTypeInfo(i);
      inputs.push_back(type.GetTensorTypeAndShapeInfo().GetShape());
      takes_doubles.push_back(are_doubles(type.GetTensorTypeAndShapeInfo()));
    }
    for (std::size_t i = 0; i < session.GetOutputCount(); ++i)
      outputs.push_back(session.GetOutputTypeInfo(i).GetTensorTypeAndShapeInfo().GetShape());
    names = session.GetInputNames();
    std::ranges::move(session.GetOutputNames(), std::back_inserter(names));
  }

  /// Appends the next input, which keeps its values where they are.
  template <class Number>
  void add_input(std::vector<Ort::Value>& tensors, std::vector<Number>& values,
                 std::int64_t batch) const {
    Sizes sizes = inputs.at(tensors.size());
    sizes.at(0) = batch;
    tensors.push_back(Ort::Value::CreateTensor<Number>(memory, values.data(), values.size(),
                                                       sizes.data(), sizes.size()));
  }

  template <class Number>
  std::vector<std::vector<Number>> run(const std::vector<Ort::Value>& tensors) {
    std::vector<const char*> ports;
    ports.reserve(names.size());
    for (const std::string& name : names) ports.push_back(name.c_str());
    std::vector<std::vector<Number>> results;
    for (const Ort::Value& output : session.Run({}, ports.data(), tensors.data(), tensors.size(),
                                                &ports[inputs.size()], outputs.size())) {
      const auto tensor = output.GetTensorTypeAndShapeInfo();
      const auto take = [&](const auto* first) {
        results.emplace_back(first, first + tensor.GetElementCount());
      };
      if (are_doubles(tensor)) {
        take(output.GetTensorData<double>());
      } else {
        take(output.GetTensorData<float>());
      }
    }
    return results;
  }

  Ort::Env environment{ORT_LOGGING_LEVEL_FATAL, "brood"};
  Ort::Session session;
  Ort::MemoryInfo memory = Ort::MemoryInfo::CreateCpu(OrtArenaAllocator, OrtMemTypeDefault);
  std::vector<Sizes> inputs;
  std::vector<bool> takes_doubles;  // For each input.
  std::vector<Sizes> outputs;
  std::vector<std::string> names;  // Of both.
};

OnnxSession::OnnxSession(const std::string& bytes, const std::string& name) try
    : runtime_(std::make_shared<Runtime>(bytes)) {
  if (runtime_->inputs.empty() || runtime_->outputs.empty())
    throw Error("{} has no input or no output", name);
  const auto text = runtime_->session.GetModelMetadata().LookupCustomMetadataMapAllocated(
      description_key, Ort::AllocatorWithDefaultOptions());
  if (text) description_ = parse_description(text.get(), name);
} catch (const Ort::Exception& error) {
  throw Error("{} is no ONNX model: {}", name, error.what());
}

const std::vector<Sizes>& OnnxSession::inputs() const { return runtime_->inputs; }
const std::vector<Sizes>& OnnxSession::outputs() const { return runtime_->outputs; }

std::vector<std::vector<float>> OnnxSession::run(std::vector<std::vector<float>> inputs,
                                                 std::int64_t batch) const {
  std::vector<Ort::Value> tensors;
  for (std::vector<float>& values : inputs) runtime_->add_input(tensors, values, batch);
  return runtime_->run<float>(tensors);
}

std::vector<std::vector<double>> OnnxSession::run_doubles(
    const std::vector<std::vector<double>>& inputs, std::int64_t batch) const {
  std::vector<std::vector<double>> doubles(inputs.size());
  std::vector<std::vector<float>> floats(inputs.size());
  std::vector<Ort::Value> tensors;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    if (runtime_->takes_doubles.at(i)) {
      doubles[i] = inputs[i];
      runtime_->add_input(tensors, doubles[i], batch);
    } else {
      floats[i].assign(inputs[i].begin(), inputs[i].end());
      runtime_->add_input(tensors, floats[i], batch);
    }
  }
  return runtime_->run<double>(tensors);
}

}  // namespace brood::nn
