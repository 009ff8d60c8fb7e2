#include "tasks/images/torch/latency.hpp"

#include <algorithm>

#include "common/time.hpp"
#include "nn/export/onnx.hpp"
#include "nn/runtime/onnx_session.hpp"
#include "tasks/images/genome/timed_model.hpp"

namespace brood::images {

/// The median leaves out the first, cold runs, and those that another process interrupted.
Json measure_latency(const Json& payload) {
  const nn::Model model = timed_model(payload);
  Random random(1);
  const nn::OnnxSession session(nn::to_onnx(model), "the candidate");
  std::vector<float> image(model.network.input().size());
  std::ranges::generate(image, [&] { return random.below(256); });

  std::vector<double> seconds;
  for (const Time start = Clock::now(); seconds.size() < 9 || since(start) < Seconds(0.03);) {
    std::vector<std::vector<float>> inputs{image};
    const Time before = Clock::now();
    session.run(std::move(inputs), 1);
    seconds.push_back(since(before).count());
  }
  std::ranges::sort(seconds);
  return {{"latency_ms", 1000 * seconds[seconds.size() / 2]}};
}

}  // namespace brood::images
