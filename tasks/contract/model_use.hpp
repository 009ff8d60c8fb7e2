// What users do with one model outside a study: `brood predict`, `evaluate`, `compare`, `label`
// and `train`.
#pragma once

#include <functional>
#include <optional>
#include <stop_token>

#include "common/files.hpp"
#include "datasets/splits.hpp"
#include "nn/model.hpp"
#include "tasks/contract/data.hpp"

namespace brood {

/// A model that runs, be it an ONNX file in its runtime or a `nn::Model` in the plain forward pass.
struct RunnableModel {
  using Tensors = std::vector<std::vector<float>>;
  using DoubleTensors = std::vector<std::vector<double>>;
  using Sizes = std::vector<std::int64_t>;

  std::string name;  // For messages.
  Json description;
  /// The sizes of each input and output, without the batch's axis.
  std::vector<Sizes> inputs;
  std::vector<Sizes> outputs;
  std::function<Tensors(Tensors inputs, std::int64_t batch)> run;
  /// The same for a model that may take or give doubles. Its other tensors are converted.
  std::function<DoubleTensors(const DoubleTensors& inputs, std::int64_t batch)> run_doubles = {};
  /// For another program's detector, which cannot run here: the file or folder of its boxes.
  fs::path stored_boxes = {};
};

/// Of a task that runs a model on one picture. docs/evaluators.md describes it.
constexpr std::string_view prediction_type = "prediction";

struct PredictRequest {
  std::vector<fs::path> paths;
  bool resize = false;
  std::optional<double> threshold;  // In place of the model's own.
  fs::path draw;                    // A folder for pictures of what was found. May be empty.
};

struct EvaluateRequest {
  fs::path data;
  /// With neither, the test split, or all of the data if it has no splits.
  std::optional<Split> split;
  bool all = false;
  std::optional<double> threshold;
  fs::path mistakes;               // An existing folder for pictures of them. May be empty.
  Json settings = Json::object();  // Those of the problem that the user gave, on reading data.
};

struct LabelRequest {
  static std::vector<std::string> formats() { return {"yolo", "coco", "cvat", "label-studio"}; }

  std::vector<fs::path> paths;
  fs::path out;
  int count = 40;
  std::string format = "yolo";
  std::optional<DataFiles> trained_on = {};  // Known if the model is a study's.
};

struct TrainRequest {
  fs::path genome_file;
  fs::path data;
  fs::path out;                    // May be empty.
  Json settings = Json::object();  // Those of the problem that the user gave.
  Json options = Json::object();   // On spreading the training over ranks, by their flags' names.
  std::optional<int> epochs;
  std::optional<double> minutes;
  int workers = 1;        // Replicas that train together.
  bool all_data = false;  // Whether the validation and test splits are trained on too.
  std::optional<int> batch_size;
  int threads = 1;
  std::uint64_t seed = 1;
  std::optional<nn::Model> start;  // The training goes on from its weights.
  /// From this call on, Ctrl-C requests a stop in place of ending the process.
  std::function<std::stop_token()> catch_stop = [] { return std::stop_token(); };
};

/// What a command prints, with `--json` and without.
struct Findings {
  Json json;
  std::string text;
};

/// So that a long training does not end with nowhere to write.
inline void require_folder_of(const fs::path& file, std::string_view flag) {
  if (file.has_parent_path() && !fs::is_directory(file.parent_path()))
    throw Misuse("{}: there is no folder {}", flag, file.parent_path().string());
}

/// The problem that a genome or a model's description belongs to. Those of version 0.2 do not name
/// it, and are told apart by their keys.
inline std::string problem_named_in(const Json& file) {
  if (file.contains("problem") && file["problem"].is_string()) return file["problem"];
  if (file.contains("horizon")) return "time_series";
  if (file.contains("classes") || file.contains("hidden")) return "digits";
  return "ball_detector";
}

}  // namespace brood
