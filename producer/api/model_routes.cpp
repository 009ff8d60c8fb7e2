// What an individual's model or genome gives: its files, its mistakes and its problem's views.
#include <boost/algorithm/string.hpp>

#include "common/zip_writer.hpp"
#include "nn/export/c/memory.hpp"
#include "nn/export/formats.hpp"
#include "nn/max_boxes.hpp"
#include "producer/api/api.hpp"
#include "producer/api/messages.hpp"
#include "producer/report/individual.hpp"
#include "producer/report/results.hpp"
#include "tasks/contract/families/simulated.hpp"
#include "tasks/contract/families/trained.hpp"
#include "tasks/contract/families/weights.hpp"

namespace brood::producer {
namespace {

/// Exported C names its functions after it.
std::string download_stem(const http::Request& request) {
  const std::string name(request.parameter("name").value_or(""));
  if (name.size() > 60 ||
      !boost::all(name, boost::is_alnum(std::locale::classic()) || boost::is_any_of("_-")))
    throw SettingError("name", "may have up to 60 letters, digits, dashes and underscores");
  return name.empty() ? fmt::format("individual-{}", id_in(request)) : name;
}

/// By default a model is offered as its study judged it.
bool wants_int8(const http::Request& request, const Roles::Entry& role, const nn::Format& format) {
  if (request.parameter("int8").value_or("").empty())
    return searches_int8(role) && format.holds_int8;
  return choice_parameter(request, "int8", {"false", "true"}) == "true";
}

std::string zip_of(const std::vector<nn::ExportedFile>& files, const std::string& stem) {
  ZipWriter zip;
  for (const auto& [extension, bytes] : files) {
    zip.begin_file(stem + extension, bytes.size(), std::time(nullptr));
    zip.write(bytes);
  }
  zip.close();
  return zip.take();
}

}  // namespace

http::Response Api::list_files(const http::Request& request) {
  const IndividualId id = id_in(request);
  const std::string stem = download_stem(request);
  const Roles::Entry& role = roles_.at(reader_.role_of(id));
  Json all{{"files", Json::array()}, {"downloads", Json::array()}, {"memory", nullptr}};
  for (const std::string& format : formats_of(reader_, id)) {
    const nn::Format& known = *nn::find_format('.' + format);
    const bool is_int8 = searches_int8(role) && known.holds_int8;
    Json entry{{"format", format},
               {"format_name", fmt::format("{}{}", known.name, is_int8 ? " in int8" : "")}};
    const std::vector<nn::ExportedFile> files = export_individual(reader_, id, format, stem);
    for (const nn::ExportedFile& file : files)
      all["files"].emplace_back(entry)["name"] = stem + file.extension;
    entry["name"] = stem + (files.size() > 1 ? ".zip" : files.front().extension);
    all["downloads"].push_back(entry);
  }
  if (const auto model = model_of(reader_, id)) {
    const auto [weight_bytes, scratch_bytes, stack_bytes] = nn::c::Memory::of(
        model->network, searches_int8(role), nn::max_boxes_in(model->description));
    all["memory"] = {{"weight_bytes", weight_bytes},
                     {"scratch_bytes", scratch_bytes},
                     {"stack_bytes", stack_bytes}};
  }
  return answer(all);
}

http::Response Api::get_model(const http::Request& request) {
  const IndividualId id = id_in(request);
  std::vector<std::string> known;
  for (const nn::Format& format : nn::formats()) known.emplace_back(format.extension.substr(1));
  const std::string format = choice_parameter(request, "format", known);
  const std::vector<std::string> offered = formats_of(reader_, id);
  if (offered.empty()) throw http::StatusError(404, "the model of individual {} was not kept", id);
  if (std::ranges::count(offered, format) == 0)
    throw http::StatusError(404, "the model of individual {} has no {} file", id, format);

  const std::string stem = download_stem(request);
  ExportForm form;
  if (wants_int8(request, roles_.at(reader_.role_of(id)), *nn::find_format('.' + format)))
    form.int8 = Results(reader_).int8_model(id);
  std::vector<nn::ExportedFile> files = export_individual(reader_, id, format, stem, form);
  std::vector<std::string> names;
  names.reserve(files.size());
  for (const nn::ExportedFile& file : files) names.push_back(stem + file.extension);
  if (request.parameter("file") == stem + ".zip") {
    return {.content_type = "application/zip",
            .body = zip_of(files, stem),
            .headers = attachment(stem + ".zip")};
  }
  const auto name = std::ranges::find(names, choice_parameter(request, "file", names));
  return {.content_type = "application/octet-stream",
          .body = std::move(files[name - names.begin()].bytes),
          .headers = attachment(*name)};
}

http::Response Api::get_review(const http::Request& request) {
  const IndividualId id = id_in(request);
  const Reviewer& judge = reviewer(reader_.role_of(id));
  const auto outputs = reader_.kept_file(id, "outputs");
  if (!outputs) throw http::StatusError(404, "the model of individual {} was not kept", id);
  const auto limit = std::llround(number_parameter(request, "limit", 0, 1e15).value_or(60));
  Json review = judge.review(*outputs);
  // Its lists of examples are the arrays that stand beside a total.
  for (Json& part : review) {
    if (!part.contains("total")) continue;
    for (Json& list : part) {
      if (list.is_array() && std::ssize(list) > limit) list.erase(list.begin() + limit, list.end());
    }
  }
  return answer(review);
}

http::Response Api::get_suspect_labels(const http::Request& request) {
  constexpr std::size_t most_checks = 4;
  const IndividualId id = id_in(request);
  if (!label_checks_.contains(id)) {
    const std::optional<nn::Model> model = model_of(reader_, id);
    if (!model) throw http::StatusError(404, "the model of individual {} was not kept", id);
    auto check = reviewer(reader_.role_of(id)).check_labels(*model);
    if (!check)
      throw http::StatusError(404, "the problem {} ranks no labels", definition_.problem.name);
    if (label_checks_.size() == most_checks) label_checks_.erase(label_checks_.begin());
    label_checks_[id] = std::move(check);
  }
  return answer(label_checks_.at(id)->advance());
}

http::Response Api::get_example(const http::Request& request) {
  const std::string role = request.parameter("individual")
                               ? reader_.role_of(count_parameter(request, "individual"))
                               : std::string(request.parameter("role").value_or(""));
  std::string png = reviewer(role).picture(id_in(request));
  if (png.empty()) throw http::StatusError(404, "there is no example {}", request.last_argument());
  return {.content_type = "image/png", .body = std::move(png)};
}

http::Response Api::get_view(const http::Request& request) {
  const IndividualId id = id_in(request);
  const std::string name(request.parameter("name").value_or(""));
  const auto* views = roles_.at(reader_.role_of(id)).problem->as<WeightsProblem>();
  if (views == nullptr || std::ranges::count(definition_.problem_kind().views, name) == 0) {
    throw http::StatusError(404, "the problem {} has no view \"{:.60}\"", definition_.problem.name,
                            name);
  }
  const auto genome = reader_.genome(id);
  if (!genome || !reader_.outcome(id).value_or(Outcome{}).fitness)
    throw http::StatusError(404, "no individual {} has succeeded", id);
  if (const auto* simulated = views->as<SimulatedProblem>())
    return answer(simulated->view_of_recording(reader_.recording(id)));
  return answer(views->view(name, *genome,
                            {.data = reader_.training_data(),
                             .part = static_cast<std::size_t>(count_parameter(request, "file")),
                             .from = count_parameter(request, "from")}));
}

const Reviewer& Api::reviewer(std::string_view role) {
  const Roles::Entry& entry = roles_.at(role);
  const auto* reviewable = entry.problem->as<TrainedProblem>();
  if (reviewable == nullptr)
    throw http::StatusError(404, "the problem {} has no examples to show",
                            definition_.problem.name);
  std::unique_ptr<Reviewer>& reviewer = reviewers_[entry.name];
  if (!reviewer) reviewer = reviewable->reviewer(reader_.training_data());
  return *reviewer;
}

}  // namespace brood::producer
