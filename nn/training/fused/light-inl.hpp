// Gives one plane of a sample its blur, tone, gain and noise.
#if defined(BROOD_FUSED_LIGHT_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef BROOD_FUSED_LIGHT_INL
#undef BROOD_FUSED_LIGHT_INL
#else
#define BROOD_FUSED_LIGHT_INL
#endif

#include "nn/training/fused/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace brood::nn::fused::HWY_NAMESPACE {

inline void adjust_light(const std::uint8_t* in, Shape shape, const Distortion& distortion,
                         std::uint32_t noise_key, std::uint8_t* out) {
  const Vector own_share = all((1 - distortion.blur) / 255);
  const Vector neighbour_share = all(distortion.blur / 4 / 255);
  // The tone moves a value towards its square or its root. The sum is in 0..255 again.
  const bool lightens = distortion.tone < 0;
  const float gain = 255 * distortion.gain;
  const Vector plain_gain = all(gain * (1 - std::abs(distortion.tone)));
  const Vector toned_gain = all(gain * std::abs(distortion.tone));
  const Vector noise_size = all(255 * distortion.noise * 0x1p-30F);
  const Vector least_added = all(255 * (distortion.brightness - distortion.noise));

  const std::size_t row = shape.width;
  for (int y = 0; y < shape.height; ++y) {
    const std::size_t up = y > 0 ? row : 0;
    const std::size_t down = y + 1 < shape.height ? row : 0;
    for (std::size_t x = 0; x < row; x += width) {
      const std::size_t i = y * row + x;
      const Vector own = load_bytes(in + i);
      Vector left = load_bytes(in + i - 1);
      Vector right = load_bytes(in + i + 1);
      if (x == 0) left = hn::IfThenElse(hn::FirstN(floats, 1), own, left);
      if (x + width >= row) right = hn::IfThenElse(hn::FirstN(floats, row - x - 1), right, own);
      const Vector around = left + right + load_bytes(in + i - up) + load_bytes(in + i + down);
      const Vector value = hn::MulAdd(around, neighbour_share, own * own_share);
      const Vector toned = lightens ? hn::Sqrt(value) : value * value;
      const Vector noise =
          hn::ConvertTo(floats, noise_from(noise_key + static_cast<std::uint32_t>(i)));
      const Vector added = hn::MulAdd(noise, noise_size, least_added);
      store_bytes(hn::MulAdd(value, plain_gain, hn::MulAdd(toned, toned_gain, added)), out + i);
    }
  }
}

}  // namespace brood::nn::fused::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
