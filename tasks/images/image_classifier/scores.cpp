#include "tasks/images/image_classifier/scores.hpp"

#include "common/log.hpp"
#include "tasks/images/scoring/report.hpp"
#include "tasks/images/scoring/report_rows.hpp"

namespace brood::classifier {
namespace {

using images::Selection;

class ClassScores : public images::Scores {
 public:
  ClassScores(std::vector<std::string> classes, const datasets::ImageSet& images,
              std::span<const float> probabilities)
      : classes_(std::move(classes)), images_(images) {
    if (probabilities.size() != images.size() * classes_.size())
      throw Error("the model's outputs are for other images than the study's");
    for (const datasets::Example& example : images.examples) {
      const auto own = probabilities.subspan(answers_.size() * classes_.size(), classes_.size());
      const auto best = std::ranges::max_element(own);
      answers_.push_back({.truth = static_cast<std::size_t>(example.target[0]),
                          .guess = static_cast<std::size_t>(best - own.begin()),
                          .probability = *best});
    }
  }

  images::Headline headline() const override { return {"accuracy", "accuracy"}; }

  Json metrics_of(const Selection& examples) const override {
    double right = 0;
    double recalls = 0;
    double present = 0;
    for (const Count& count : counts_of(examples)) {
      if (count.all == 0) continue;
      right += count.right;
      recalls += count.right / count.all;
      ++present;
    }
    return {{"accuracy", right / static_cast<double>(examples.size())},
            {"balanced_accuracy", recalls / present}};
  }

  std::vector<Selection> strata() const override {
    std::vector<Selection> by_class(classes_.size());
    for (std::size_t i = 0; i < answers_.size(); ++i) by_class.at(answers_[i].truth).push_back(i);
    return by_class;
  }

  std::vector<images::ClassCount> counts() const override {
    std::vector<images::ClassCount> counts;
    for (const Selection& members : strata())
      counts.push_back({"images of " + classes_[counts.size()], members.size()});
    return counts;
  }

  std::map<std::string, Selection> shares() const override {
    Selection labels(classes_.size());
    std::iota(labels.begin(), labels.end(), 0);
    // Rare classes hardly move the plain accuracy.
    const std::vector<images::ClassCount> all = counts();
    const std::size_t commonest =
        std::ranges::max(labels, {}, [&](std::size_t i) { return all[i].count; });
    return {{"accuracy", all[commonest].is_handful() ? labels : Selection{commonest}},
            {"balanced_accuracy", labels}};
  }

  /// Every class counts alike, however rare.
  double quality() const override { return metrics().at("balanced_accuracy"); }

  Json review() const override {
    std::vector confusion(classes_.size(), std::vector<int>(classes_.size()));
    Json::array_t wrong;
    for (std::size_t i = 0; i < answers_.size(); ++i) {
      const auto [truth, guess, probability] = answers_[i];
      ++confusion.at(truth).at(guess);
      if (truth == guess) continue;
      wrong.push_back({{"index", i},
                       {"file", images_[i].name},
                       {"truth", truth},
                       {"guess", guess},
                       {"score", probability}});
    }
    return {{"kind", "confusion"},
            {"classes", classes_},
            {"counts", confusion},
            {"wrong", images::first_by(wrong, "score", true)}};
  }

  void draw_mistakes(const images::MistakeVisitor& visit) const override {
    for (std::size_t i = 0; i < answers_.size(); ++i) {
      const auto [truth, guess, probability] = answers_[i];
      if (truth != guess)
        visit(classes_[truth] + "-taken-for-" + classes_[guess], images_[i].name, images_.image(i));
    }
  }

  std::string details(const images::NamedScores& splits, const Aims& /*aims*/) const override {
    std::vector<std::vector<Count>> columns;
    for (const auto& [name, scores] : splits) {
      const auto& split = dynamic_cast<const ClassScores&>(*scores);
      columns.push_back(split.counts_of(images::all_of(split.images_)));
    }
    std::string text = "\nThe classes, in the order of the outputs, and how many are right:\n";
    for (std::size_t label = 0; label < classes_.size(); ++label) {
      text += images::report_row(log::printable(classes_[label]), columns, [&](const auto& counts) {
        const auto [right, all] = counts[label];
        return all == 0 ? "-" : fmt::format("{:.4f} ({} of {})", right / all, right, all);
      });
    }
    return text;
  }

 private:
  struct Answer {
    std::size_t truth;
    std::size_t guess;
    float probability;
  };
  struct Count {
    double right = 0;
    double all = 0;
  };

  std::vector<Count> counts_of(const Selection& examples) const {
    std::vector<Count> by_class(classes_.size());
    for (const std::size_t i : examples) {
      Count& count = by_class.at(answers_[i].truth);
      ++count.all;
      if (answers_[i].guess == answers_[i].truth) ++count.right;
    }
    return by_class;
  }

  std::vector<std::string> classes_;
  const datasets::ImageSet& images_;
  std::vector<Answer> answers_;
};

}  // namespace

std::unique_ptr<images::Scores> score(const std::vector<std::string>& classes,
                                      const datasets::ImageSet& images,
                                      std::span<const float> probabilities) {
  return std::make_unique<ClassScores>(classes, images, probabilities);
}

}  // namespace brood::classifier
