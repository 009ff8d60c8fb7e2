#include "tasks/images/training/packed_data.hpp"

#include "common/log.hpp"
#include "nn/export/formats.hpp"
#include "tasks/contract/figures.hpp"
#include "tasks/images/running.hpp"
#include "tasks/images/scoring/report.hpp"

namespace brood::images {
namespace {

fs::path unused_model_name() {
  for (int number = 1;; ++number) {
    fs::path file = fmt::format("trained-{}.onnx", number);
    if (!fs::exists(file)) return file;
  }
}

}  // namespace

PackedData::PackedData(const ProblemKind& problem, const ImageKind& kind,
                       const TrainRequest& request)
    : kind_(kind),
      out_(request.out),
      holds_test_out_(!request.all_data),
      settings_(resolve(problem.settings, request.settings)) {
  if (problem.roles != nullptr && problem.roles(settings_).size() > 1)
    throw Misuse("brood train trains one network, so --role must name one role");
  data_ = problem.load_data(settings_, request.data, folder_.path());
  for (const std::string note : data_.summary.at("notes")) log::info("{}", note);
}

ImageSet PackedData::split(Split split) const {
  const std::string& index = split == Split::test ? data_.test : data_.training;
  return kind_.select(settings_, datasets::map_shards(index, split, folder_.path()));
}

Findings PackedData::finish(const nn::Model& model, const Json& genome, const Json& layers,
                            Json result) const {
  nn::Model explained = model;
  explained.legend = legend_of(kind_, settings_, model);
  explained.description.update({{"genome", genome}, {"settings", settings_}});
  const fs::path out = out_.empty() ? unused_model_name() : out_;
  nn::export_model(explained, out);
  log::info("the model is in {}", out.string());
  result["out"] = out.string();
  result["macs"] = model.network.macs();
  std::string text = fmt::format("{}\n  validation: {}\n", layer_table(layers),
                                 list_metrics(result.at("validation")));
  if (const ImageSet test = split(Split::test); holds_test_out_ && test.size() > 0) {
    const auto head = kind_.head(model.description);
    const RunnableModel trained = runnable(std::make_shared<nn::Model>(model));
    result["test"] = head->score(test, head->run(trained, test))->metrics();
    text += fmt::format("  test:       {}\n", list_metrics(result["test"]));
  }
  text += fmt::format("  speed:      {:.0f} samples a second\n",
                      result.at("samples_per_second").get<double>());
  return {.json = std::move(result), .text = std::move(text)};
}

}  // namespace brood::images
