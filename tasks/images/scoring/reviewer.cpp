#include "tasks/images/scoring/reviewer.hpp"

#include <unordered_set>

#include "common/time.hpp"
#include "tasks/contract/outputs.hpp"
#include "tasks/images/fused_model.hpp"

namespace brood::images {
namespace {

/// The validation split and then the training split, which may differ in the size of their images.
struct BothSplits {
  std::size_t size() const { return validation.size() + train.size(); }
  Image image(std::size_t index) const {
    return index < validation.size() ? validation.image(index)
                                     : train.image(index - validation.size());
  }

  ImageSet validation;
  ImageSet train;
};

class ImageLabelCheck : public LabelCheck {
 public:
  ImageLabelCheck(std::unique_ptr<Head> head, const nn::Model& model, const BothSplits& images)
      : head_(std::move(head)), model_(on_fused_engine(model)), images_(images) {}

  Json advance() override {
    for (const Time start = Clock::now(); checked_ < images_.size() && since(start) < Seconds(1);
         ++checked_) {
      Image image = images_.image(checked_);
      ImageSet one{.shape = {image.height, image.width, image.channels}};
      one.add("", {}, std::move(image));
      std::ranges::copy(head_->run(model_, one), std::back_inserter(outputs_));
    }
    Json answer{{"checked", checked_}, {"total", images_.size()}, {"suspects", nullptr}};
    if (checked_ < images_.size()) return answer;
    ImageSet labels = images_.validation;  // Its pixels are not read.
    labels.append(images_.train);
    answer["suspects"] = head_->score(labels, outputs_)->suspect_labels();
    return answer;
  }

 private:
  std::unique_ptr<Head> head_;
  RunnableModel model_;
  const BothSplits& images_;
  std::size_t checked_ = 0;
  std::vector<float> outputs_;
};

class ImageReviewer : public Reviewer {
 public:
  ImageReviewer(const ImageKind& kind, const Json& settings, const DataFiles& data)
      : make_head_(kind.head),
        images_{kind.map_split(settings, data.training, data.shards, Split::validation),
                kind.map_split(settings, data.training, data.shards, Split::train)},
        head_(kind.head(kind.describe(settings, images_.validation.classes))) {
    // With an earlier study's data, the training split has the new images several times.
    std::unordered_set<std::string> seen;
    std::erase_if(images_.train.examples, [&](const datasets::Example& example) {
      return !seen.insert(fmt::format("{} {}", example.digest, example.name)).second;
    });
  }

  Json review(std::string_view outputs) const override {
    return head_->score(images_.validation, unpack_outputs(outputs))->review();
  }
  std::unique_ptr<LabelCheck> check_labels(const nn::Model& model) const override {
    if (head_->outputs().decoding != Decoding::boxes) return nullptr;
    return std::make_unique<ImageLabelCheck>(make_head_(model.description), model, images_);
  }
  std::string picture(std::size_t index) const override {
    return index < images_.size() ? encode_png(images_.image(index)) : "";
  }

 private:
  HeadMaker make_head_;
  BothSplits images_;
  std::unique_ptr<Head> head_;
};

}  // namespace

std::unique_ptr<Reviewer> make_reviewer(const ImageKind& kind, const Json& settings,
                                        const DataFiles& data) {
  return std::make_unique<ImageReviewer>(kind, settings, data);
}

}  // namespace brood::images
