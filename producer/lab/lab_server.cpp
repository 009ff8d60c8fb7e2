#include "producer/lab/lab_server.hpp"

#include <boost/algorithm/string/replace.hpp>

#include "producer/lab/lab_api.hpp"

namespace brood::producer {
namespace {

/// Even on loopback, as every user of the machine can connect there.
LabOptions with_token(LabOptions options) {
  if (options.server.token.empty()) options.server.token = LabFolder::token_for(options.folder);
  return options;
}

http::Pages with_index(http::Pages pages, std::string_view index) {
  pages.index = index;
  return pages;
}

}  // namespace

LabServer::LabServer(LabOptions options, http::Pages pages)
    : has_own_token_(options.server.token.empty()),
      options_(with_token(std::move(options))),
      index_page_(boost::replace_first_copy(std::string(pages.index), "<body", "<body data-lab")),
      dashboard_(options_.server, with_index(pages, index_page_)),
      folder_(options_.folder),
      data_(folder_, options_.data_root, options_.unpacking) {
  if (has_own_token_) folder_.keep_token(token());
  // For the studies' processes, whose command lines other users could read.
  setenv("BROOD_TOKEN", token().c_str(), 1);
}

void LabServer::run(const Routers& router, const std::string& router_url,
                    const std::stop_token& stop) {
  Command producer{this_program(), "producer", router.urls(),
                   "--join-url=" + (options_.join_url.empty() ? router_url : options_.join_url)};
  if (!options_.ca_file.empty()) producer.push_back("--ca-file=" + options_.ca_file.string());
  Lab lab(folder_, producer);
  if (!options_.study_name.empty()) lab.require(options_.study_name, options_.study_arguments);
  const std::jthread supervision([&](const std::stop_token& own) { lab.run(own); });
  LabApi(folder_, lab, data_, router, options_.study_name).serve(dashboard_, stop);
}

}  // namespace brood::producer
