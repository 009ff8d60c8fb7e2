#include "producer/lab/proposals.hpp"

#include <boost/algorithm/string/trim.hpp>
#include <cstring>

#include "common/crypto.hpp"
#include "common/process.hpp"
#include "producer/lab/study_zip.hpp"
#include "tasks/contract/model_use.hpp"
#include "tasks/contract/settings.hpp"

namespace brood::producer {

std::function<std::string()> stream_proposals(const StudyFolder& study,
                                              const DataPlaces::Place& frames, const Json& options,
                                              const fs::path& scratch) {
  // Each frame and each file of labels stays open until it is sent.
  constexpr int most_frames = 200;
  const Json count = checked(Setting::integer("count", 0, 1, most_frames, ""),
                             options.value("count", Json(LabelRequest().count)));
  const std::string format = checked(Setting::choice("format", LabelRequest::formats(), ""),
                                     options.value("format", Json("cvat")));
  const fs::path out = scratch / random_hex(8);
  try {
    // In a process of its own, as a bad file must not harm the server.
    output_of({this_program(), "label", fs::absolute(study.path), fs::absolute(frames.path),
               "--out", out, "--count", to_text(count), "--format", format, "--readable",
               frames.boundary});
  } catch (const Error& error) {
    fs::remove_all(out);
    const std::string_view log = error.what();
    const std::size_t cause = log.rfind("brood: ");
    if (cause == std::string_view::npos) throw;
    throw Misuse("{}", boost::trim_copy(std::string(log.substr(cause + std::strlen("brood: ")))));
  }
  auto pieces = stream_unpacked_files(out);
  fs::remove_all(out);
  return pieces;
}

}  // namespace brood::producer
