#include "producer/lab/prediction.hpp"

#include "common/crypto.hpp"
#include "common/version.hpp"
#include "nn/model_file.hpp"
#include "producer/report/individual.hpp"
#include "tasks/contract/model_use.hpp"

namespace brood::producer {
namespace {

constexpr Seconds longest_wait{120};

}  // namespace

std::string predict_on_worker(const StudyFolder& folder, IndividualId id, std::string_view picture,
                              const Routers& router, const std::stop_token& stop) {
  StudyReader reader(folder);
  const std::optional<nn::Model> model = model_of(reader, id);
  if (!model) throw http::StatusError(404, "the model of individual {} was not kept", id);
  RouterClient client(router, stop);
  const Json payload{{"model", encode_base64(nn::pack(*model))},
                     {"picture", encode_base64(picture)}};
  // In a group of its own, it gets the next slot that is free.
  const std::vector<std::string> ids = client.submit({{.type = std::string(prediction_type),
                                                       .payload = to_text(payload),
                                                       .group = std::string(prediction_type),
                                                       .timeout = longest_wait,
                                                       .needs = {.version = std::string(version)},
                                                       .may_fail = true}});
  const RouterClient::Outcomes outcomes = client.outcomes(ids, longest_wait);
  if (outcomes.ended.empty()) {
    client.cancel(ids.front());
    throw http::StatusError(503, "no worker had a free slot for {} seconds", longest_wait.count());
  }
  const wire::TaskStatus& task = outcomes.ended.front();
  if (task.state != wire::State::done) throw Misuse("{}", task.outcome);
  return task.outcome;
}

}  // namespace brood::producer
