// The gradients of the weights of convolutions and dense layers.
#if defined(BROOD_FUSED_SAMPLE_LANES_CORRELATE_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef BROOD_FUSED_SAMPLE_LANES_CORRELATE_INL
#undef BROOD_FUSED_SAMPLE_LANES_CORRELATE_INL
#else
#define BROOD_FUSED_SAMPLE_LANES_CORRELATE_INL
#endif

#include "nn/training/fused/sample_lanes/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace brood::nn::fused::sample_lanes::HWY_NAMESPACE {

struct Correlation {
  const TapPairs& pairs;
  std::span<const TapRun> runs;
  const Planes& in;
  const Planes& out_gradient;
  float* gradients;
  std::size_t per_output;
};

/// The dot products of `Outputs` gradient planes with `Inputs` input planes, for each tap.
template <int Outputs, int Inputs>
HWY_NOINLINE void correlate_tile(const Correlation& job, int output, int input) {
  const std::size_t lanes = job.in.lanes;
  const std::size_t in_stride = job.in.stride();
  const std::size_t out_stride = job.out_gradient.stride();
  const float* const inputs = job.in.plane(input);
  const float* const outputs = job.out_gradient.plane(output);
  for (const TapRun& run : job.runs) {
    Vector sums[Outputs][Inputs];
    HWY_UNROLL(12) for (int i = 0; i < Outputs * Inputs; ++i) sums[i / Inputs][i % Inputs] = all(0);
    for (const PixelSpan span : job.pairs.of(run)) {
      const float* x = inputs + span.in * lanes;
      const float* g = outputs + span.out * lanes;
      for (const float* const end = g + span.count * lanes; g != end; x += width, g += width) {
        if constexpr (Inputs == 1) {
          const Vector value = load(x);
          HWY_UNROLL(8)
          for (int o = 0; o < Outputs; ++o)
            sums[o][0] = hn::MulAdd(value, load(g + o * out_stride), sums[o][0]);
        } else {
          Vector gradient[Outputs];
          HWY_UNROLL(3) for (int o = 0; o < Outputs; ++o) gradient[o] = load(g + o * out_stride);
          HWY_UNROLL(4) for (int i = 0; i < Inputs; ++i) {
            const Vector value = load(x + i * in_stride);
            HWY_UNROLL(3)
            for (int o = 0; o < Outputs; ++o)
              sums[o][i] = hn::MulAdd(value, gradient[o], sums[o][i]);
          }
        }
      }
    }
    float* const to = job.gradients + output * job.per_output +
                      static_cast<std::size_t>(run.tap) * job.in.shape.channels + input;
    HWY_UNROLL(8) for (int o = 0; o < Outputs; ++o) {
      if constexpr (Inputs == 4) {
        const hn::Full128<float> quad;
        float* const four = to + o * job.per_output;
        hn::StoreU(hn::LoadU(quad, four) + totals_of(sums[o]), quad, four);
      } else {
        HWY_UNROLL(3)
        for (int i = 0; i < Inputs; ++i) to[o * job.per_output + i] += total(sums[o][i]);
      }
    }
  }
}

/// Covers the outputs from `output` on with tiles of `Outputs`, and what is left with smaller ones.
template <int Outputs, int Inputs>
void correlate_tiles(const Correlation& job, int output, int first_input, int last_input) {
  for (; output + Outputs <= job.out_gradient.shape.channels; output += Outputs) {
    for (int input = first_input; input < last_input; input += Inputs)
      correlate_tile<Outputs, Inputs>(job, output, input);
  }
  if constexpr (Outputs > 1)
    correlate_tiles<(Outputs + 1) / 2, Inputs>(job, output, first_input, last_input);
}

inline void correlate(const TapPairs& pairs, int tap_count, const Planes& in,
                      const Planes& out_gradient, float* gradients) {
  const int inputs = in.shape.channels;
  for (const std::vector<TapRun>& block : pairs.blocks()) {
    const Correlation job{.pairs = pairs,
                          .runs = block,
                          .in = in,
                          .out_gradient = out_gradient,
                          .gradients = gradients,
                          .per_output = static_cast<std::size_t>(tap_count) * inputs};
    correlate_tiles<3, 4>(job, 0, 0, inputs / 4 * 4);
    const auto correlate_rest = inputs % 4 == 3 ? correlate_tiles<3, 3> : correlate_tiles<8, 1>;
    correlate_rest(job, 0, inputs / 4 * 4, inputs);
  }
}

inline void correlate_depthwise(const TapPairs& pairs, int tap_count, const Planes& in,
                                const Planes& out_gradient, float* gradients) {
  const std::size_t lanes = in.lanes;
  for (int channel = 0; channel < in.shape.channels; ++channel, gradients += tap_count) {
    const float* const inputs = in.plane(channel);
    const float* const outputs = out_gradient.plane(channel);
    for (const std::vector<TapRun>& block : pairs.blocks()) {
      for (const TapRun& run : block) {
        Vector sums[wide];
        HWY_UNROLL(4) for (Vector& sum : sums) sum = all(0);
        for (const PixelSpan span : pairs.of(run)) {
          const float* const x = inputs + span.in * lanes;
          const float* const g = outputs + span.out * lanes;
          for (std::size_t i = 0; i < span.count * lanes; i += wide * width) {
            HWY_UNROLL(4) for (int v = 0; v < wide; ++v) {
              sums[v] = hn::MulAdd(load(x + i + v * width), load(g + i + v * width), sums[v]);
            }
          }
        }
        HWY_UNROLL(4) for (int v = 1; v < wide; ++v) sums[0] += sums[v];
        gradients[run.tap] += total(sums[0]);
      }
    }
  }
}

}  // namespace brood::nn::fused::sample_lanes::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
