#include <onnxruntime_cxx_api.h>

#include <array>

#include "common/errors.hpp"
#include "tasks/nn/onnx.hpp"

namespace brood::nn {

struct OnnxModel::Session {
  static Ort::SessionOptions options() {
    Ort::SessionOptions one_thread;
    one_thread.SetIntraOpNumThreads(1);
    return one_thread;
  }

  explicit Session(const std::string& bytes)
      : session(environment, bytes.data(), bytes.size(), options()) {}

  Ort::Env environment{ORT_LOGGING_LEVEL_FATAL, "brood"};
  Ort::Session session;
};

OnnxModel::OnnxModel(const std::string& bytes, const std::string& name) {
  std::vector<std::int64_t> in;
  std::vector<std::int64_t> out;
  try {
    session_ = std::make_unique<Session>(bytes);
    in = session_->session.GetInputTypeInfo(0).GetTensorTypeAndShapeInfo().GetShape();
    out = session_->session.GetOutputTypeInfo(0).GetTensorTypeAndShapeInfo().GetShape();
  } catch (const Ort::Exception& error) {
    throw Error("{} is no ONNX model: {}", name, error.what());
  }
  if (in.size() != 4 || in[1] < 1 || in[2] < 1 || (in[3] != 1 && in[3] != 3) || out.size() != 2 ||
      (out[1] != 1 && out[1] != 3)) {
    throw Error(
        "{} is not from [batch, height, width, channels] to [batch, 1] or [batch, 3], as brood's "
        "models are",
        name);
  }
  input_ = {.height = static_cast<int>(in[1]),
            .width = static_cast<int>(in[2]),
            .channels = static_cast<int>(in[3])};
  outputs_ = static_cast<int>(out[1]);
}

OnnxModel::~OnnxModel() = default;

std::vector<float> OnnxModel::predict(std::span<const std::uint8_t> pixels) const {
  const std::string input_name = session_->session.GetInputNames().front();
  const std::string output_name = session_->session.GetOutputNames().front();
  const std::array names{input_name.c_str(), output_name.c_str()};
  const auto memory = Ort::MemoryInfo::CreateCpu(OrtArenaAllocator, OrtMemTypeDefault);
  std::vector<float> predictions;
  while (!pixels.empty()) {
    const auto part = pixels.first(std::min(pixels.size(), 256 * input_.size()));
    pixels = pixels.subspan(part.size());
    std::vector<float> values(part.begin(), part.end());
    const std::array<std::int64_t, 4> sizes{static_cast<std::int64_t>(part.size() / input_.size()),
                                            input_.height, input_.width, input_.channels};
    const auto input = Ort::Value::CreateTensor<float>(memory, values.data(), values.size(),
                                                       sizes.data(), sizes.size());
    const auto output = session_->session.Run({}, names.data(), &input, 1, &names[1], 1);
    const auto* first = output.front().GetTensorData<float>();
    predictions.insert(predictions.end(), first, first + sizes[0] * outputs_);
  }
  return predictions;
}

}  // namespace brood::nn
