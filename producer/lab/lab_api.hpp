// A lab's REST API, as docs/openapi/lab.yaml describes it. Each study's own API is a part of it.
#pragma once

#include <deque>
#include <list>

#include "producer/api/dashboard.hpp"
#include "producer/lab/data_places.hpp"
#include "producer/lab/lab.hpp"

namespace brood::producer {

class LabApi {
 public:
  /// The routes of `main_study`, unless it is empty, are also at the top.
  LabApi(const LabFolder& folder, Lab& lab, const DataPlaces& data, Routers router,
         std::string main_study);

  /// Until `stop`.
  void serve(Dashboard& dashboard, const std::stop_token& stop);

 private:
  /// Reads one study's folder.
  struct Reader {
    std::string name;
    std::string version;  // The study's line of the list when it was opened, unless it ran.
    std::mutex mutex = {};
    std::optional<Api> api = {};
  };

  http::Response list_studies(const http::Request&);
  http::Response create_study(const http::Request& request);
  http::Response get_study(const http::Request& request);
  http::Response patch_study(const http::Request& request);
  http::Response delete_study(const http::Request& request);
  http::Response download_study(const http::Request& request);
  http::Response predict(const http::Request& request);
  http::Response propose_labels(const http::Request& request);
  http::Response list_data(const http::Request& request);
  http::Response delete_upload(const http::Request& request);
  http::Response audit(const http::Request& request);
  http::Response list_fitting_problems(const http::Request& request);
  http::Response health(const http::Request&);

  /// The same handler, whose refusals name none of the server's paths.
  Dashboard::Answer plainly(Dashboard::Answer handler) const;
  /// `question` is `audit` or `fitting`, and `body` names the data.
  Json inspect(const std::string& question, const Json& body) const;
  http::Response answer_for(const std::string& name, const Api::Operation& operation,
                            const http::Request& request);
  /// Empty if it does not run. `path` is the producer's own.
  std::optional<http::Response> ask_producer(const std::string& name, const std::string& path,
                                             const http::Request& request);
  std::shared_ptr<Reader> reader_of(const std::string& name, const ListedStudy& study);

  const LabFolder& folder_;
  Lab& lab_;
  const DataPlaces& data_;
  Routers router_;
  std::string main_study_;
  std::stop_token stop_;
  std::deque<std::string> paths_;  // Of routes, which only refer to them.
  std::mutex mutex_;
  std::list<std::shared_ptr<Reader>> readers_;  // The last one used comes first.
};

}  // namespace brood::producer
