#include "tasks/images/training/in_int8.hpp"

#include "nn/int8/integer_model.hpp"
#include "nn/training/batch.hpp"
#include "tasks/images/calibration.hpp"
#include "tasks/images/running.hpp"

namespace brood::images {
namespace {

class IntegerPredictor : public Predictor {
 public:
  IntegerPredictor(nn::Model model, const nn::Sampling& sampling, Decoding decoding)
      : model_(std::make_shared<nn::Model>(std::move(model))),
        undecoded_(*model_->int8),
        sampling_(sampling) {
    if (decoding != Decoding::none) undecoded_.steps.decoding.reset();
  }

  std::vector<float> predict(const ImageSet& images,
                             const std::function<nn::Distortion()>& distort) override {
    constexpr std::size_t batch_size = 32;
    nn::Batch batch(sampling_, batch_size);
    std::vector<float> outputs;
    for (std::size_t first = 0; first < images.size(); first += batch_size) {
      batch.clear();
      for (std::size_t i = first; i < std::min(first + batch_size, images.size()); ++i)
        batch.add(images[i].pixels, distort ? distort() : nn::Distortion());
      batch.finish(static_cast<std::uint32_t>(outputs.size()));
      std::ranges::copy(undecoded_.run(channels_last(batch)), std::back_inserter(outputs));
    }
    return outputs;
  }

  RunnableModel model() const override { return runnable(model_); }

 private:
  static std::vector<float> channels_last(const nn::Batch& batch) {
    const Shape shape = batch.shape();
    std::vector<float> pixels(batch.size() * shape.size());
    for (int sample = 0; sample < batch.size(); ++sample) {
      for (int channel = 0; channel < shape.channels; ++channel) {
        const std::uint8_t* plane = batch.plane(sample, channel);
        for (std::size_t i = channel; i < shape.size(); i += shape.channels)
          pixels[sample * shape.size() + i] = *plane++;
      }
    }
    return pixels;
  }

  std::shared_ptr<const nn::Model> model_;
  nn::IntegerModel undecoded_;
  nn::Sampling sampling_;
};

}  // namespace

void judge_in_int8(Trained& trained, const ImageGenome& genome, const Head& head,
                   const ImageSet& train, const ImageSet& validation) {
  const auto objective = head.objective(genome, train);
  IntegerPredictor predictor(calibrated(trained.model, train), objective->plan().sampling,
                             head.outputs().decoding);
  Validation validated = objective->validate(predictor, validation);
  const auto scores = head.score(validation, std::move(validated.outputs));
  trained.metrics = scores->metrics();
  trained.metrics.update(validated.metrics);
  trained.quality = validated.quality.value_or(scores->quality());
}

}  // namespace brood::images
