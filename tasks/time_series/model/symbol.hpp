// Small steps of arithmetic on the flat layers of a model that is being built.
#pragma once

#include "nn/model.hpp"

namespace brood::series {

/// A flat layer, which is also a cell's `Number`: arithmetic on it adds layers to the model.
struct Symbol {
  static Symbol squash(const Symbol& x) { return x.through(nn::Activation::tanh); }
  static Symbol gate(const Symbol& x) { return x.through(nn::Activation::sigmoid); }
  Symbol positive_part() const { return through(nn::Activation::relu); }
  Symbol through(nn::Activation activation) const {
    return {model, model->network.finish(layer, {.activation = activation})};
  }

  Symbol operator+(const Symbol& other) const {
    return {model, model->network.add(layer, other.layer)};
  }
  Symbol operator-(const Symbol& other) const {
    return {model, model->network.subtract(layer, other.layer)};
  }
  Symbol operator*(const Symbol& other) const {
    return {model, model->network.multiply(layer, other.layer)};
  }
  /// Each takes a number for each channel.
  Symbol operator+(const std::vector<float>& numbers) const {
    return {model, add_bias(*model, layer, numbers)};
  }
  Symbol operator*(const std::vector<float>& numbers) const {
    return {model, add_scale(*model, layer, numbers)};
  }
  Symbol operator+(float number) const { return *this + std::vector(size(), number); }
  Symbol operator*(float number) const { return *this * std::vector(size(), number); }

  /// NaN where `condition` is not above 0.
  Symbol where(const Symbol& condition) const {
    return {model, model->network.mask(layer, condition.layer)};
  }
  /// `other` where this is NaN.
  Symbol or_else(const Symbol& other) const {
    return {model, model->network.fill(layer, other.layer)};
  }

  std::size_t size() const { return model->network.shape_of(layer).size(); }
  nn::Element operator[](std::size_t channel) const { return {layer, static_cast<int>(channel)}; }
  /// Lines up channels of any layers of the same model.
  Symbol gather(std::vector<nn::Element> elements) const {
    return {model, model->network.gather(std::move(elements))};
  }
  /// Of a layer of one channel.
  Symbol repeated(std::size_t times) const { return gather(std::vector(times, (*this)[0])); }

  nn::Model* model;
  nn::LayerId layer;
};

}  // namespace brood::series
