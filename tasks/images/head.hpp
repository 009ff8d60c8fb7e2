// All that differs between kinds of image model: targets, loss, decoding and scores. Training,
// reports, `predict` and `evaluate` are written once, against this.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <numeric>

#include "datasets/shards/shards.hpp"
#include "nn/training/distortion.hpp"
#include "nn/training/feature_maps.hpp"
#include "tasks/contract/model_use.hpp"
#include "tasks/contract/problem.hpp"
#include "tasks/contract/reporter.hpp"
#include "tasks/images/data/class_names.hpp"
#include "tasks/images/genome/genome.hpp"

namespace brood::images {

using datasets::ImageSet;

/// Some of a split's examples, by their indices. One may come several times.
using Selection = std::vector<std::size_t>;
inline Selection all_of(const ImageSet& images) {
  Selection all(images.size());
  std::iota(all.begin(), all.end(), 0);
  return all;
}

class Scores;
using NamedScores = std::vector<std::pair<std::string, const Scores*>>;
/// Takes a picture of a mistake, with its example's name and a few words on what is wrong.
using MistakeVisitor = std::function<void(const std::string& what, const std::string& name, Image)>;

/// How much a split has of one class.
struct ClassCount {
  /// So few that figures and thresholds are rough, and a bootstrap understates by how much.
  bool is_handful() const { return count > 0 && count < 20; }

  std::string noun;  // Such as `boxes of ball`.
  std::size_t count = 0;
};

/// The one metric by which people compare such models.
struct Headline {
  std::string metric;
  std::string title;
  bool is_share = true;  // From 0 to 1, and higher is better. Else it is an error.
};

/// A model's outputs for one split, set against its labels.
class Scores {
 public:
  virtual ~Scores() = default;

  /// A metric is null if these examples cannot give it.
  virtual Json metrics_of(const Selection& examples) const = 0;
  /// Groups that each keep their size when the examples are drawn anew.
  virtual std::vector<Selection> strata() const = 0;
  virtual std::vector<ClassCount> counts() const = 0;
  /// The metrics that lie between 0 and 1, each with the indices of the `counts` that it rests on.
  virtual std::map<std::string, Selection> shares() const = 0;
  virtual Headline headline() const = 0;
  /// The examples by the recording that they are from. Empty if their names do not tell.
  virtual std::map<std::string, Selection> recordings() const { return {}; }
  /// What a search ranks by. Higher is better.
  virtual double quality() const = 0;
  /// The thresholds in use, as keys of a model's description.
  virtual Json thresholds() const { return Json::object(); }
  /// For the Mistakes page. docs/openapi/producer.yaml has the forms.
  virtual Json review() const = 0;
  virtual void draw_mistakes(const MistakeVisitor& visit) const = 0;
  /// The labels that are most likely wrong, the likeliest first: for the Mistakes page, and as a
  /// CSV file. Null and empty if the head cannot tell.
  virtual Json suspect_labels() const { return nullptr; }
  virtual std::string suspect_labels_csv() const { return ""; }
  /// For an `Overview`. `split` is the name of this one.
  virtual std::string class_table(std::string_view /*split*/) const { return ""; }
  /// Such as `ball, whose AP50 is 0.41`. Empty if no class stands out.
  virtual std::string weakest_class() const { return ""; }
  /// What a report has below its table of metrics. This split is the first of `splits`, which are
  /// all of its class.
  virtual std::string details(const NamedScores& splits, const Aims& aims) const = 0;

  Json metrics() const {
    Selection all;
    for (const Selection& stratum : strata()) all.insert(all.end(), stratum.begin(), stratum.end());
    return metrics_of(all);
  }
};

/// A network in training, for its validation.
class Predictor {
 public:
  virtual ~Predictor() = default;
  /// The last trained layer's values for whole images, as [image][output].
  virtual std::vector<float> predict(const ImageSet& images,
                                     const std::function<nn::Distortion()>& distort = {}) = 0;
  /// Gives what the model would if it were exported now, one image at a time.
  virtual RunnableModel model() const = 0;
};

struct Validation {
  std::vector<float> outputs;
  /// Further metrics. `quality`, if given, replaces that of the outputs' scores.
  Json metrics = Json::object();
  std::optional<double> quality = std::nullopt;
};

/// What one training learns from, and how far it is off.
class Objective {
 public:
  struct Plan {
    nn::Sampling sampling;
    std::vector<int> classes;  // Of each example, so that classes can be balanced.
    std::size_t epoch_size;
    int validations;                    // So many points of the curve are worth their time.
    Json description = Json::object();  // What the data adds to the model's.
  };
  struct Sample {
    std::size_t image;
    nn::Distortion distortion;
  };

  virtual ~Objective() = default;

  virtual Plan plan() const = 0;
  virtual void set_first_biases(std::span<float> biases) const { std::ranges::fill(biases, 0); }
  /// Makes a sample of an example, and remembers its target for that place in the batch.
  virtual Sample draw(std::size_t example, int place, Random& random) = 0;
  /// Gives the batch's loss, and replaces the outputs with its gradient.
  virtual float replace_with_gradient(nn::FeatureMaps outputs) = 0;
  virtual Validation validate(Predictor& network, const ImageSet& images) const = 0;
};

struct NamedSplit {
  std::string name;
  ImageSet images;
};

/// It is made from a model's description. Without thresholds there, it takes those that suit the
/// split that it scores.
class Head {
 public:
  virtual ~Head() = default;

  virtual Outputs outputs() const = 0;
  virtual std::unique_ptr<Objective> objective(const ImageGenome& genome,
                                               const ImageSet& train) const = 0;

  /// What `score` takes. By default, all of the model's outputs.
  virtual std::vector<float> run(const RunnableModel& model, const ImageSet& images) const;
  /// `images` must outlive the scores.
  virtual std::unique_ptr<Scores> score(const ImageSet& images,
                                        std::vector<float> outputs) const = 0;
  /// Turns the outputs of a model with other classes into outputs of this head. `labels` has this
  /// head's label for each of those classes. Empty if that cannot be done.
  virtual std::optional<std::vector<float>> relabelled(std::span<const float> /*outputs*/,
                                                       const Labels& /*labels*/) const {
    return std::nullopt;
  }
  /// The target that a teacher gives an unlabelled image.
  virtual std::vector<float> taught_target(const RunnableModel& /*teacher*/,
                                           const Image& /*image*/) const {
    throw Misuse("this problem learns only from labels");
  }
  /// A report's line on what the model gives.
  virtual std::string describe_output(Shape input) const = 0;

  /// The user's data for `brood evaluate`, at the model's size and in its range.
  virtual NamedSplit read(const EvaluateRequest& request, Shape input, ValueRange range) const = 0;

  /// The columns of `brood predict` after `file`.
  virtual std::string columns() const = 0;
  /// The rows for one image of any size. Draws what they say into `picture`, unless it is null.
  virtual std::vector<std::string> predict(const RunnableModel& model, const Image& image,
                                           Image* picture) const = 0;
  /// Whether `predict` scales images of another size without being asked.
  virtual bool takes_any_size() const { return false; }
};

using HeadMaker = std::unique_ptr<Head> (*)(const Json& description);

/// What the shared code needs to know of an image problem.
struct ImageKind {
  /// One split of a data file that the problem packed. Empty if the file has none.
  ImageSet map_split(const Json& settings, const fs::path& file, const fs::path& shards,
                     Split split) const {
    return select(settings, datasets::map_data_file(file, split, shards));
  }

  HeadMaker head;
  /// The description of a model before it has thresholds.
  Json (*describe)(const Json& settings, const std::vector<std::string>& classes);
  /// Gives what these settings use of a packed split.
  ImageSet (*select)(const Json& settings, ImageSet packed) = [](const Json&, ImageSet packed) {
    return packed;
  };
};

}  // namespace brood::images
