// Reads and writes genomes in DiTEF's format.
#include <fmt/ranges.h>

#include <boost/algorithm/string/predicate.hpp>

#include "common/errors.hpp"
#include "tasks/images/genome/gene_names.hpp"
#include "tasks/images/genome/genome.hpp"

namespace brood::images {
namespace {

constexpr std::size_t max_layers = 32;

/// One object of a genome, whose errors say where in the genome it is.
class Genes {
 public:
  Genes(const Json& object, std::string path) : object_(object), path_(std::move(path)) {
    if (!object.is_object()) throw Misuse("{} must be a JSON object", path_);
  }

  bool has(const std::string& key) const {
    return object_.contains(key) && !object_[key].is_null();
  }

  double real(const std::string& key, double low, double high) const {
    const Json& value = at(key);
    if (!value.is_number() || value < low || value > high)
      refuse(key, fmt::format("a number from {} to {}", low, high));
    return value;
  }

  int integer(const std::string& key, int low, int high) const {
    const Json& value = at(key);
    if (!value.is_number() || value < low || value > high || value != value.get<int>()) {
      refuse(key, fmt::format("a whole number from {} to {}", low, high));
    }
    return value;
  }

  int multiple(const std::string& key, int step, int high) const {
    const int value = integer(key, step, high);
    if (value % step != 0) refuse(key, fmt::format("a multiple of {}", step));
    return value;
  }

  std::string text(const std::string& key) const {
    if (!at(key).is_string()) refuse(key, "a text");
    return at(key);
  }

  bool flag(const std::string& key) const {
    if (!at(key).is_boolean()) refuse(key, "true or false");
    return at(key);
  }

  template <class Value>
  Value choice(const std::string& key, std::span<const std::string_view> names) const {
    for (std::size_t i = 0; at(key).is_string() && i < names.size(); ++i) {
      if (boost::iequals(at(key).get<std::string>(), names[i])) return static_cast<Value>(i);
    }
    refuse(key, fmt::format("one of {}", fmt::join(names, ", ")));
  }

  Genes object(const std::string& key) const { return {at(key), path_ + "." + key}; }

  std::vector<Genes> list(const std::string& key) const {
    if (!at(key).is_array() || at(key).size() > max_layers)
      refuse(key, fmt::format("a list of at most {} layers", max_layers));
    std::vector<Genes> items;
    for (const Json& item : at(key))
      items.emplace_back(item, fmt::format("{}.{}[{}]", path_, key, items.size()));
    return items;
  }

 private:
  const Json& at(const std::string& key) const {
    if (!object_.contains(key)) throw Misuse("{} has no {}", path_, key);
    return object_[key];
  }
  [[noreturn]] void refuse(const std::string& key, std::string_view expectation) const {
    throw Misuse("{}.{} must be {}, not {:.60}", path_, key, expectation, to_text(at(key)));
  }

  const Json& object_;
  std::string path_;
};

Convolution read_convolution(const Genes& genes) {
  const auto pooling = genes.has("pooling_type")
                           ? genes.choice<nn::Pooling>("pooling_type", pooling_names)
                           : nn::Pooling::none;
  if (pooling != nn::Pooling::none) genes.integer("pooling_size", 2, 2);
  return {.separable = genes.choice<bool>("type", convolution_names),
          .filters = genes.integer("filters", 1, 1024),
          .kernel = genes.integer("kernel_size", 1, 7),
          .stride = genes.integer("stride", 1, 2),
          .batch_norm = genes.flag("batch_normalization"),
          .activation = genes.choice<nn::Activation>("activation_function", activation_names),
          .pooling = pooling,
          .dropout = genes.real("drop_out_rate", 0, 0.9)};
}

Dense read_dense(const Genes& genes) {
  return {.units = genes.integer("units", 1, 4096),
          .activation = genes.choice<nn::Activation>("activation_function", activation_names),
          .batch_norm = genes.flag("batch_normalization"),
          .dropout = genes.real("drop_out_rate", 0, 0.9)};
}

FrameGenes read_frame_genes(const Genes& genes) {
  FrameGenes frames{.input_width = genes.integer("input_width", 32, 2048),
                    .gray = genes.flag("gray"),
                    .crop = genes.multiple("crop", max_frame_stride, 2048),
                    .zoom = genes.real("zoom", 1, 3),
                    .recolouring = genes.real("recolouring", 0, 1)};
  if (genes.has("input_height")) frames.input_height = genes.integer("input_height", 32, 2048);
  if (genes.has("band")) {
    const Genes band = genes.object("band");
    frames.band.top = band.real("top", 0, 0.99);
    frames.band.bottom = band.real("bottom", frames.band.top + 0.01, 1);
  }
  if (genes.has("crop_height"))
    frames.crop_height = genes.multiple("crop_height", max_frame_stride, 2048);
  if (genes.has("mirror")) frames.mirror = genes.flag("mirror");
  if (genes.has("batch")) frames.batch = genes.integer("batch", 1, 1024);
  for (const Genes& layer : genes.list("joins")) frames.joins.push_back(read_convolution(layer));
  return frames;
}

Json convolutions_to_json(const std::vector<Convolution>& layers) {
  Json list = Json::array();
  for (const Convolution& layer : layers) {
    const bool pools = layer.pooling != nn::Pooling::none;
    list.push_back({{"type", name_in(convolution_names, layer.separable)},
                    {"filters", layer.filters},
                    {"kernel_size", layer.kernel},
                    {"stride", layer.stride},
                    {"batch_normalization", layer.batch_norm},
                    {"activation_function", name_in(activation_names, layer.activation)},
                    {"pooling_type", pools ? Json(name_in(pooling_names, layer.pooling)) : Json()},
                    {"pooling_size", pools ? 2 : 0},
                    {"drop_out_rate", layer.dropout}});
  }
  return list;
}

}  // namespace

ImageGenome ImageGenome::from(const Json& json) {
  const Genes genes(json.contains("genome") ? json["genome"] : json, "genome");
  ImageGenome genome;
  if (genes.has("problem")) genome.problem = genes.text("problem");
  if (genes.has("frames")) genome.frames = read_frame_genes(genes.object("frames"));
  for (const Genes& layer : genes.list("convolution_layers"))
    genome.convolutions.push_back(read_convolution(layer));
  for (const Genes& layer : genes.list("dense_layers")) genome.denses.push_back(read_dense(layer));
  genome.final_activation =
      genes.choice<nn::Activation>("final_layer_activation_function", activation_names);
  genome.final_batch_norm = genes.flag("final_layer_batch_normalization");
  genome.optimizer = genes.choice<nn::Optimizer>("optimizer", optimizer_names);
  genome.learning_rate = genes.real("initial_learning_rate", 0, 1e6);
  genome.rate_factor = genes.real("learning_rate_factor_per_epoch", 0, 1e6);
  genome.epochs = genes.integer("training_epochs", 1, max_epochs);
  if (genes.has("recipe")) {
    const Genes recipe = genes.object("recipe");
    genome.recipe = {
        .augmentation = recipe.real("augmentation", 0, 1),
        .weight_decay = recipe.real("weight_decay", 0, 1),
        .balance = recipe.has("balance") ? recipe.real("balance", 0, 1) : 0,
        .absolute_loss = recipe.has("absolute_loss") && recipe.flag("absolute_loss"),
        .warmup = recipe.has("warmup") ? recipe.real("warmup", 0, 1) : 0,
        .muon = recipe.has("muon") && recipe.flag("muon"),
        .accumulation = recipe.has("accumulation") ? recipe.integer("accumulation", 1, 64) : 1,
        .mining = recipe.has("mining") ? recipe.real("mining", 0, 1) : 0};
  }
  return genome;
}

Json ImageGenome::to_json() const {
  Json json{{"convolution_layers", convolutions_to_json(convolutions)},
            {"dense_layers", Json::array()},
            {"final_layer_activation_function", name_in(activation_names, final_activation)},
            {"final_layer_batch_normalization", final_batch_norm},
            {"optimizer", name_in(optimizer_names, optimizer)},
            {"initial_learning_rate", learning_rate},
            {"learning_rate_factor_per_epoch", rate_factor},
            {"training_epochs", epochs}};
  if (!problem.empty()) json["problem"] = problem;
  if (frames) {
    json["frames"] = {{"input_width", frames->input_width},
                      {"gray", frames->gray},
                      {"joins", convolutions_to_json(frames->joins)},
                      {"crop", frames->crop},
                      {"zoom", frames->zoom},
                      {"recolouring", frames->recolouring}};
    if (frames->input_height) json["frames"]["input_height"] = *frames->input_height;
    if (!frames->band.is_whole()) json["frames"]["band"] = frames->band;
    if (frames->crop_height) json["frames"]["crop_height"] = *frames->crop_height;
    if (!frames->mirror) json["frames"]["mirror"] = false;
    if (frames->batch) json["frames"]["batch"] = *frames->batch;
  }
  for (const Dense& layer : denses) {
    json["dense_layers"].push_back(
        {{"units", layer.units},
         {"activation_function", name_in(activation_names, layer.activation)},
         {"batch_normalization", layer.batch_norm},
         {"drop_out_rate", layer.dropout}});
  }
  if (recipe)
    json["recipe"] = {{"augmentation", recipe->augmentation},
                      {"weight_decay", recipe->weight_decay},
                      {"balance", recipe->balance}};
  if (recipe && recipe->absolute_loss) json["recipe"]["absolute_loss"] = true;
  if (recipe && recipe->warmup > 0) json["recipe"]["warmup"] = recipe->warmup;
  if (recipe && recipe->muon) json["recipe"]["muon"] = true;
  if (recipe && recipe->accumulation > 1) json["recipe"]["accumulation"] = recipe->accumulation;
  if (recipe && recipe->mining > 0) json["recipe"]["mining"] = recipe->mining;
  return json;
}

}  // namespace brood::images
