// Bias or batch norm, activation, pooling and dropout in one sweep over a channel, and back.
// The way back computes activations and masks again, which is cheaper than storing them.
#if defined(BROOD_FUSED_SAMPLE_LANES_FINISH_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef BROOD_FUSED_SAMPLE_LANES_FINISH_INL
#undef BROOD_FUSED_SAMPLE_LANES_FINISH_INL
#else
#define BROOD_FUSED_SAMPLE_LANES_FINISH_INL
#endif

#include <algorithm>

#include "nn/training/fused/activations-inl.hpp"
#include "nn/training/fused/sample_lanes/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace brood::nn::fused::sample_lanes::HWY_NAMESPACE {

inline Sums moments(const float* plane, int pixels, std::size_t lanes, const float* mask,
                    float centre) {
  Vector plain = all(0);
  Vector squares = all(0);
  for (std::size_t lane = 0; lane < lanes; lane += wide * width) {
    Vector sums[wide][2];
    HWY_UNROLL(4) for (auto& sum : sums) sum[0] = sum[1] = all(0);
    for (int pixel = 0; pixel < pixels; ++pixel) {
      HWY_UNROLL(4) for (int v = 0; v < wide; ++v) {
        const Vector x = load(plane + pixel * lanes + lane + v * width) - all(centre);
        sums[v][0] += x;
        sums[v][1] = hn::MulAdd(x, x, sums[v][1]);
      }
    }
    HWY_UNROLL(4) for (int v = 0; v < wide; ++v) {
      const auto used = load(mask + lane + v * width) > all(0);
      plain += hn::IfThenElseZero(used, sums[v][0]);
      squares += hn::IfThenElseZero(used, sums[v][1]);
    }
  }
  return {.plain = total(plain), .weighted = total(squares)};
}

/// The constants of a sweep, and the geometry of its pooling windows.
template <Pooling P>
struct Sweep {
  static constexpr int window = P == Pooling::none ? 1 : 4;

  explicit Sweep(const ChannelFinish& channel)
      : scale(all(channel.affine.scale)),
        shift(all(channel.affine.shift)),
        boost(all(1 / (1 - channel.dropout))),
        threshold(hn::Set(integers, dropout_threshold(channel.dropout))),
        drops(channel.dropout > 0),
        counter(channel.dropout_counter),
        lanes(channel.lanes),
        row(channel.layer->in.width * lanes),
        out_shape(channel.layer->out) {}

  /// Calls `visit(in, out)` with the offsets of each window's first input and of its output.
  template <class Visit>
  HWY_INLINE void each_window(const Visit& visit) const {
    if constexpr (P == Pooling::none) {
      for (std::size_t i = 0, end = out_shape.pixels() * lanes; i < end; i += width) visit(i, i);
    } else {
      std::size_t out = 0;
      for (std::size_t y = 0; y < static_cast<std::size_t>(out_shape.height); ++y) {
        for (std::size_t in = 2 * y * row, end = out + out_shape.width * lanes; out < end;
             in += lanes) {
          for (const std::size_t pixel_end = out + lanes; out < pixel_end;
               in += width, out += width)
            visit(in, out);
        }
      }
    }
  }

  HWY_INLINE std::size_t corner(int k) const { return k / 2 * row + k % 2 * lanes; }
  HWY_INLINE Vector affine(Vector x) const { return hn::MulAdd(x, scale, shift); }

  HWY_INLINE Vector drop(Vector value, std::size_t offset) const {
    if (!drops) return value;
    const auto dropped = noise_from(counter + static_cast<std::uint32_t>(offset)) < threshold;
    return hn::IfThenZeroElse(hn::RebindMask(floats, dropped), value * boost);
  }

  Vector scale;
  Vector shift;
  Vector boost;
  hn::Vec<decltype(integers)> threshold;
  bool drops;
  std::uint32_t counter;
  std::size_t lanes;
  std::size_t row;
  Shape out_shape;
};

template <Activation A, Pooling P>
struct Forward {
  static void run(const ChannelFinish& channel, const float* in, float* out) {
    const Sweep<P> sweep(channel);
    sweep.each_window([&](std::size_t from, std::size_t to) HWY_ATTR {
      Vector pooled = sweep.affine(load(in + from));
      if constexpr (P == Pooling::average) pooled = activate<A>(pooled);
      HWY_UNROLL(4) for (int k = 1; k < sweep.window; ++k) {
        const Vector next = sweep.affine(load(in + from + sweep.corner(k)));
        pooled = P == Pooling::average ? pooled + activate<A>(next) : hn::Max(pooled, next);
      }
      store(sweep.drop(P == Pooling::average ? pooled * all(0.25F) : activate<A>(pooled), to),
            out + to);
    });
  }
};

template <Activation A, Pooling P>
struct Backward {
  static Sums run(const ChannelFinish& channel, const float* in, const float* out_gradient,
                  float* d) {
    const Sweep<P> sweep(channel);
    const Vector mean = all(channel.affine.mean);
    Vector plain = all(0);
    Vector weighted = all(0);
    sweep.each_window([&](std::size_t from, std::size_t to) HWY_ATTR {
      const Vector gradient = sweep.drop(load(out_gradient + to), to);
      if constexpr (P == Pooling::maximum) {
        Vector x[4];
        HWY_UNROLL(4) for (int k = 0; k < 4; ++k) x[k] = load(in + from + sweep.corner(k));
        const Vector best = channel.affine.scale < 0
                                ? hn::Min(hn::Min(x[0], x[1]), hn::Min(x[2], x[3]))
                                : hn::Max(hn::Max(x[0], x[1]), hn::Max(x[2], x[3]));
        Vector unspent = pass_back<A>(sweep.affine(best), gradient);
        plain += unspent;
        weighted = hn::MulAdd(unspent, best - mean, weighted);
        // Of equal inputs the first takes it all, as in libtorch.
        HWY_UNROLL(4) for (int k = 0; k < 4; ++k) {
          store(hn::IfThenElseZero(x[k] == best, unspent), d + from + sweep.corner(k));
          unspent = hn::IfThenZeroElse(x[k] == best, unspent);
        }
      } else {
        const Vector share = P == Pooling::average ? gradient * all(0.25F) : gradient;
        HWY_UNROLL(4) for (int k = 0; k < sweep.window; ++k) {
          const Vector x = load(in + from + sweep.corner(k));
          const Vector passed = pass_back<A>(sweep.affine(x), share);
          plain += passed;
          weighted += passed * (x - mean);
          store(passed, d + from + sweep.corner(k));
        }
      }
    });
    return {.plain = total(plain), .weighted = total(weighted)};
  }
};

/// The instance of `Pass` for a layer's activation and pooling.
template <template <Activation, Pooling> class Pass>
auto pass_for(const Finish& finish) {
  return with_activation(finish.activation, [&]<Activation A>() {
    if (finish.pooling == Pooling::maximum) return &Pass<A, Pooling::maximum>::run;
    if (finish.pooling == Pooling::average) return &Pass<A, Pooling::average>::run;
    return &Pass<A, Pooling::none>::run;
  });
}

inline void finish(const ChannelFinish& channel, const float* in, float* out) {
  pass_for<Forward>(channel.layer->finish)(channel, in, out);
}

inline Sums finish_backward(const ChannelFinish& channel, const float* in,
                            const float* out_gradient, float* d) {
  const Layer& layer = *channel.layer;
  const Sums sums = pass_for<Backward>(layer.finish)(channel, in, out_gradient, d);
  if (layer.finish.pooling != Pooling::none) {
    // An odd last row or column is in no window.
    const std::size_t row = layer.in.width * channel.lanes;
    if (layer.in.height % 2 == 1) std::fill_n(d + (layer.in.height - 1) * row, row, 0.0F);
    for (int y = 1; y <= layer.in.height && layer.in.width % 2 == 1; ++y) {
      std::fill_n(d + y * row - channel.lanes, channel.lanes, 0.0F);
    }
  }
  return sums;
}

inline void normalise_backward(const ChannelFinish& channel, AffineGradient gradient,
                               const float* mask, const float* d, float* x) {
  const std::size_t lanes = channel.lanes;
  const std::size_t end = channel.layer->in.pixels() * lanes;
  const auto [scale, slope, offset, mean] = gradient;
  for (std::size_t lane = 0; lane < lanes; lane += wide * width) {
    for (std::size_t i = lane; i < end; i += lanes) {
      HWY_UNROLL(4) for (int v = 0; v < wide; ++v) {
        const Vector shared =
            hn::MulAdd(load(x + i + v * width) - all(mean), all(slope), all(offset));
        store(
            hn::MulAdd(load(d + i + v * width), all(scale), shared) * load(mask + lane + v * width),
            x + i + v * width);
      }
    }
  }
}

}  // namespace brood::nn::fused::sample_lanes::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
