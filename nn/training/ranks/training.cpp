#include "nn/training/ranks/training.hpp"

#include <numbers>

#include "common/bundle.hpp"
#include "common/log.hpp"
#include "common/random.hpp"
#include "nn/training/ranks/checkpoint.hpp"

namespace brood::nn::ranks {
namespace {

constexpr BundleKind splits_kind{"a perceptron's examples", 1};
constexpr BundleKind trained_kind{"a trained perceptron", 1};
/// So often the ranks ask rank 0 whether a checkpoint is due.
constexpr int steps_between_checks = 32;

/// `outputs` are [example][class].
double accuracy_of(std::span<const float> outputs, const Examples& examples) {
  const std::size_t classes = outputs.size() / examples.labels.size();
  double right = 0;
  for (const std::uint8_t label : examples.labels) {
    const auto own = outputs.first(classes);
    outputs = outputs.subspan(classes);
    if (std::ranges::max_element(own) - own.begin() == label) ++right;
  }
  return right / static_cast<double>(examples.size());
}

class Training {
 public:
  Training(const Job& job, const Splits& data, Ranks& ranks)
      : job_(job),
        ranks_(ranks),
        data_(data),
        partition_(job_.widths, job.grain, job.seed, ranks),
        checkpoint_(job.checkpoint, job_.widths, partition_, ranks),
        steps_per_epoch_((data_.training.size() + job_.batch_size - 1) / job_.batch_size) {}

  Trained run() {
    position_.identity = job_.identity;
    checkpoint_.resume(position_);
    for (std::int64_t step = 0; step < position_.step; ++step) update_at(step);
    if (position_.step > 0 && logs())
      log::info("resuming from {} at step {} of {}", job_.checkpoint, position_.step, steps());
    ranks_.take_usage();
    Trained trained;
    for (double loss = 0; position_.step < steps() && std::isfinite(loss);) {
      finish_epoch();
      loss = std::exchange(position_.summed_loss, 0) / static_cast<double>(data_.training.size());
      trained.outputs = validation_outputs();
      const double accuracy = accuracy_of(trained.outputs, data_.validation);
      position_.curves["loss"].push_back(std::isfinite(loss) ? Json(loss) : Json());
      position_.curves["quality"].push_back(accuracy);
      if (logs())
        log::info("epoch {} of {}: loss {:.5f}, validation accuracy {:.4f}",
                  position_.step / steps_per_epoch_, job_.epochs, loss, accuracy);
    }
    Usage usage = ranks_.take_usage();
    for (std::size_t layer = 1; layer < job_.widths.size(); ++layer)
      usage.parameters += std::ssize(partition_.table(layer, Partition::weights));
    for (const std::string& text : ranks_.collect(to_text(usage)))
      trained.usages.push_back(Json::parse(text));
    trained.weights = checkpoint_.weights();
    trained.curves = position_.curves;
    trained.samples_per_second = samples_ / learning_time_.count();
    return trained;
  }

 private:
  std::int64_t steps() const { return steps_per_epoch_ * job_.epochs; }
  bool logs() const { return job_.logs && ranks_.own() == 0; }

  /// Each step asks once, and in order.
  Update update_at(std::int64_t step) {
    const double done = static_cast<double>(step) / static_cast<double>(steps());
    return updates_.next(job_.learning_rate * (1 + std::cos(std::numbers::pi * done)) / 2);
  }

  void finish_epoch() {
    const Time start = Clock::now();
    const std::size_t size = job_.widths[0];
    std::vector<std::size_t> order(data_.training.size());
    std::iota(order.begin(), order.end(), 0);
    Random(job_.seed, position_.step / steps_per_epoch_).shuffle(order);
    Examples batch;
    for (std::size_t next = position_.step % steps_per_epoch_ * job_.batch_size;
         next < order.size();) {
      save_if_due();
      batch.labels.clear();
      batch.inputs.clear();
      for (; next < order.size() && batch.size() < job_.batch_size; ++next) {
        const auto inputs = std::span(data_.training.inputs).subspan(order[next] * size, size);
        batch.inputs.insert(batch.inputs.end(), inputs.begin(), inputs.end());
        batch.labels.push_back(data_.training.labels[order[next]]);
      }
      const double loss = partition_.learn(batch.inputs, batch.labels, update_at(position_.step++));
      position_.summed_loss += loss * static_cast<double>(batch.size());
      samples_ += static_cast<double>(batch.size());
    }
    learning_time_ += since(start);
  }

  void save_if_due() {
    if (job_.checkpoint.empty() || position_.step % steps_between_checks != 0) return;
    if (ranks_.share(since(saved_).count() >= job_.checkpoint_seconds ? "due" : "").empty()) return;
    checkpoint_.save(position_);
    saved_ = Clock::now();
  }

  std::vector<float> validation_outputs() {
    std::vector<float> outputs;
    for (std::span rest(data_.validation.inputs); !rest.empty();) {
      const auto some =
          rest.first(std::min(rest.size(), static_cast<std::size_t>(256 * job_.widths[0])));
      rest = rest.subspan(some.size());
      std::ranges::copy(partition_.predict(some), std::back_inserter(outputs));
    }
    return outputs;
  }

  const Job& job_;
  Ranks& ranks_;
  const Splits& data_;
  Partition partition_;
  Checkpoint checkpoint_;
  std::int64_t steps_per_epoch_;
  Updates updates_{Optimizer::adam, job_.weight_decay};
  Position position_;
  Time saved_ = Clock::now();
  double samples_ = 0;
  Seconds learning_time_{0};
};

}  // namespace

Trained Trained::unpack(std::string_view bytes) {
  const Json header = trained_kind.open(bytes);
  return {.weights = take_numbers<float>(bytes, header.at("weights")),
          .outputs = take_numbers<float>(bytes, header.at("outputs")),
          .curves = header.at("curves"),
          .samples_per_second = header.at("samples_per_second"),
          .usages = header.at("usages")};
}

std::string Trained::pack() const {
  std::string bytes = trained_kind.start({{"weights", weights.size()},
                                          {"outputs", outputs.size()},
                                          {"curves", curves},
                                          {"samples_per_second", samples_per_second},
                                          {"usages", usages}});
  append_numbers(bytes, weights);
  append_numbers(bytes, outputs);
  return bytes;
}

Splits Splits::unpack(std::string_view bytes) {
  const Json sizes = splits_kind.open(bytes).at("sizes");
  Splits data;
  for (std::size_t i = 0; Examples* some : {&data.training, &data.validation}) {
    some->inputs = take_numbers<std::uint8_t>(bytes, sizes.at(i++));
    some->labels = take_numbers<std::uint8_t>(bytes, sizes.at(i++));
  }
  return data;
}

std::string Splits::pack() const {
  std::string bytes = splits_kind.start(
      {{"sizes",
        {training.inputs.size(), training.size(), validation.inputs.size(), validation.size()}}});
  for (const Examples* some : {&training, &validation}) {
    append_numbers(bytes, some->inputs);
    append_numbers(bytes, some->labels);
  }
  return bytes;
}

Trained train(const Job& job, const Splits& data, Ranks& ranks) {
  return Training(job, data, ranks).run();
}

}  // namespace brood::nn::ranks
