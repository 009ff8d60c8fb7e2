// What comes of evaluating one candidate, and which candidates' models are worth keeping.
#pragma once

#include <array>
#include <cmath>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "common/json.hpp"

namespace brood {

struct Tradeoff {
  double quality = 0;  // Higher is better.
  double cost = 0;

  bool as_good_as(const Tradeoff& other) const {
    return quality >= other.quality && cost <= other.cost;
  }
};

/// The model, what it gives for the validation split, and the exported files that users' programs
/// may send in place of the model.
constexpr std::array<std::string_view, 4> model_kinds{"model", "outputs", "onnx", "h5"};

/// A user's program may give a metric any type, or leave it out.
std::optional<double> number_among(const Json& metrics, const std::string& name);

struct Outcome {
  static Outcome failure(std::string error) { return {.error = std::move(error)}; }
  static Outcome struck() { return {.error = "struck out", .is_struck = true}; }
  // These two leave the genome out.
  /// Whatever does not hold a finite fitness is a failure.
  static Outcome from(const Json& json);
  Json to_json() const;

  std::optional<double> fitness = {};  // Empty for a failure.
  std::string error = {};
  std::string worker = {};  // The name of the one on which it failed, if that is known.
  Json metrics = Json::object();
  Json curves = nullptr;
  std::optional<Tradeoff> tradeoff = {};
  double seconds = 0;  // That its evaluation took. Known only where networks are trained.
  std::optional<std::int64_t> samples = {};  // That this evaluation alone has trained on.
  /// Blobs by their kind, which is one of `model_kinds`.
  std::map<std::string, std::string> files = {};
  /// The blob of its model, if later trainings may start from it. Else it is empty.
  std::string weights = {};
  /// The blob of the study's data with this model's labels on the unlabelled images, or else empty.
  std::string taught_data = {};
  bool is_struck = false;      // A wrong entry, which counts for nothing.
  bool is_in_columns = false;  // Its metrics are not here, but among its batch's `OutcomeColumns`.
  /// The genome as it came out of the evaluation, if that is to take the candidate's place.
  std::optional<std::string> genome_text = {};
};

/// Travels with a task, so that only models that may be kept are ever uploaded.
struct KeepRule {
  static KeepRule from(const Json& json);
  Json to_json() const;

  bool wants(const Outcome& outcome) const;
  /// Whether its model may be needed for later trainings to start from.
  bool wants_weights(const Outcome& outcome) const {
    return outcome.fitness > weights_above.value_or(HUGE_VAL);
  }

  std::optional<double> fitness_above;
  std::vector<Tradeoff> front;
  std::optional<double> weights_above = {};
};

}  // namespace brood
