// The genome of every image problem as a struct, and the network that it stands for. Its JSON is
// DiTEF's, with further keys.
#pragma once

#include <optional>
#include <vector>

#include "common/json.hpp"
#include "nn/network.hpp"
#include "nn/training/optimizer.hpp"

namespace brood::images {

/// What turns the last trained layer's values into a model's outputs.
enum class Decoding { none, sigmoid, softmax, boxes };

/// What a head asks of the network's end.
struct Outputs {
  int count = 1;  // For boxes, of each cell.
  Decoding decoding = Decoding::none;
  std::string name = "output";
};

struct Convolution {
  bool separable = false;
  int filters = 1;
  int kernel = 3;
  int stride = 1;
  bool batch_norm = false;
  nn::Activation activation = nn::Activation::relu;
  nn::Pooling pooling = nn::Pooling::none;
  double dropout = 0;

  int reduction() const { return stride * (pooling == nn::Pooling::none ? 1 : 2); }
  bool operator==(const Convolution&) const = default;
};

struct Dense {
  int units = 2;
  nn::Activation activation = nn::Activation::relu;
  bool batch_norm = false;
  double dropout = 0;

  bool operator==(const Dense&) const = default;
};

/// Training with a cosine schedule and rich augmentation. Without it, DiTEF's recipe applies.
struct Recipe {
  double augmentation = 1;  // From 0, next to none, to 1.
  double weight_decay = 0;
  double balance = 0;          // From 0, the data's shares of the classes, to 1, equal shares.
  bool absolute_loss = false;  // A positioner's, in place of the squared error.
  double warmup = 0;           // The share of the training over which the rate rises from 0.
  bool muon = false;           // The genome's optimiser then has only the weights that Muon leaves.
  int accumulation = 1;        // So many batches make one step.
  double mining = 0;           // The share of each epoch that goes to the hardest examples.

  bool operator==(const Recipe&) const = default;
};

/// The rows of a frame that a network reads, between two fractions of the frame's height.
struct FrameBand {
  bool is_whole() const { return top == 0 && bottom == 1; }
  bool operator==(const FrameBand&) const = default;

  double top = 0;
  double bottom = 1;
  NLOHMANN_DEFINE_TYPE_INTRUSIVE(FrameBand, top, bottom)
};

/// Makes a network fully convolutional, for whole frames.
struct FrameGenes {
  int input_width = 320;
  /// With a height, the input has exactly that size. Otherwise it follows the frames' shape.
  std::optional<int> input_height = {};
  bool gray = false;
  FrameBand band = {};
  /// Each doubles the resolution, adds the last convolution of that resolution, and then convolves.
  std::vector<Convolution> joins = {};
  int crop = 128;  // The width of a training sample, and its height unless that is given.
  std::optional<int> crop_height = {};
  double zoom = 1.5;         // Crops are up to so many times larger or smaller than the input.
  double recolouring = 0.5;  // From 0 to 1.
  bool mirror = true;
  /// The most crops in a batch. Large crops then take as many steps as small ones.
  std::optional<int> batch = {};

  bool operator==(const FrameGenes&) const = default;
};

constexpr int max_epochs = 10'000;
/// Crops are multiples of it, so that every resolution divides them.
constexpr int max_frame_stride = 32;

struct ImageGenome {
  /// Takes a genome, or a DiTEF individual that holds one. A `Misuse` names the gene at fault.
  static ImageGenome from(const Json& json);
  Json to_json() const;
  bool operator==(const ImageGenome&) const = default;

  /// For a training of that many epochs. Weights then decay as much in all as in the genome's own
  /// epochs, since more would cost a small network what the longer training gains.
  double weight_decay_for(double length) const {
    return recipe ? recipe->weight_decay * epochs / std::max<double>(length, epochs) : 0;
  }

  /// The samples in a batch, where the settings allow so many.
  int batch_size(int most) const {
    return frames && frames->batch ? std::min(*frames->batch, most) : most;
  }

  /// Why it has no network for images of this shape, if so.
  std::optional<std::string_view> obstacle(Shape image) const;
  /// What the model takes, for data of this shape.
  Shape input_for(Shape image) const;
  /// The rows of that input which the network reads: its `band`, widened to whole cells.
  nn::Band band_in(Shape input) const;
  /// The training samples of a network for whole frames that takes this input.
  Shape crop_for(Shape input) const;
  /// How many of the input's pixels lie between two cells of the output.
  int output_stride() const;
  /// As it is trained, on samples of this shape. Throws `Misuse` if there is an obstacle.
  nn::Network network(Shape sample, const Outputs& outputs) const;
  /// As it is exported, with the decoding.
  nn::Network decoding_network(Shape image, const Outputs& outputs) const;
  /// As `TrainedProblem::layers` has them.
  Json layers(Shape image, const Outputs& outputs) const;

  std::string problem = {};  // Empty in DiTEF's format.
  std::vector<Convolution> convolutions = {};
  std::vector<Dense> denses = {};
  nn::Activation final_activation = nn::Activation::linear;  // Only where nothing decodes.
  bool final_batch_norm = false;
  std::optional<FrameGenes> frames = {};
  nn::Optimizer optimizer = nn::Optimizer::adam;
  double learning_rate = 0.01;
  double rate_factor = 0.8;  // Per epoch, in DiTEF's recipe.
  int epochs = 1;
  std::optional<Recipe> recipe = {};
};

}  // namespace brood::images
