#include "nn/training/engine.hpp"

#include "nn/training/fused/pixel_lanes/engine.hpp"
#include "nn/training/fused/sample_lanes/engine.hpp"

namespace brood::nn {
namespace {

using fused::pixel_lanes::Precision;

std::unique_ptr<Engine> fitting_engine(const Network& network, int batch_size,
                                       Precision precision) {
  if (fused::pixel_lanes::can_train(network))
    return fused::pixel_lanes::make_engine(network, batch_size, precision);
  return fused::sample_lanes::make_engine(network, batch_size);
}

}  // namespace

std::unique_ptr<Engine> make_fused_engine(const Network& network, int batch_size) {
  return fitting_engine(network, batch_size, Precision::bfloat16);
}

std::unique_ptr<Engine> make_exact_fused_engine(const Network& network, int batch_size) {
  return fitting_engine(network, batch_size, Precision::float32);
}

}  // namespace brood::nn
