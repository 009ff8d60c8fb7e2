#include "datasets/fingerprint.hpp"

#include <fmt/ranges.h>

#include "common/crypto.hpp"
#include "common/errors.hpp"
#include "datasets/remarks.hpp"
#include "datasets/unicode.hpp"

namespace brood::datasets {
namespace {

constexpr int fingerprint_format = 1;
/// 64 bits tell a change by accident, which is all that they are for.
constexpr std::size_t digest_length = 16;
constexpr std::size_t parts_named = 3;
constexpr std::string_view late_mark = "late: ";

}  // namespace

Fingerprint Fingerprint::from_json(const Json& json) {
  if (json.at("format") > fingerprint_format) {
    throw Error(
        "the data's fingerprint has format {}, from a newer brood; this one reads up to {}. "
        "Upgrade brood",
        to_text(json.at("format")), fingerprint_format);
  }
  Fingerprint fingerprint;
  for (const auto& [part, digest] : json.at("parts").items()) fingerprint.add_digest(part, digest);
  return fingerprint;
}

Json Fingerprint::to_json() const { return {{"format", fingerprint_format}, {"parts", digests_}}; }

std::string Fingerprint::digest_of(std::string_view contents) {
  return sha256(contents).substr(0, digest_length);
}

void Fingerprint::add(std::string part, std::string_view contents) {
  add_digest(std::move(part), digest_of(contents));
}

void Fingerprint::add_digest(std::string part, std::string digest) {
  // JSON cannot hold a name that is no UTF-8, so such a one is kept as it would come back.
  const bool is_ascii = std::ranges::all_of(part, [](unsigned char byte) { return byte < 0x80; });
  if (!is_ascii) part = composed(Json::parse(to_text(part)).get<std::string>());
  std::string& stored = digests_[std::move(part)];
  stored = std::move(digest.insert(0, stored));  // Two such names may become one.
}

void Fingerprint::add_late_digest(const std::string& part, std::string digest) {
  add_digest(std::string(late_mark) + part, std::move(digest));
}

std::optional<std::string> Fingerprint::changes_since(const Fingerprint& earlier) const {
  std::map<std::string_view, std::vector<std::string>> parts_by_change;
  const auto is_late = [](const auto& entry) { return entry.first.starts_with(late_mark); };
  const auto note = [&](std::string_view change, const std::string& part) {
    parts_by_change[change].push_back(
        part.substr(part.starts_with(late_mark) ? late_mark.size() : 0));
  };
  const bool knew_late_parts = std::ranges::any_of(earlier.digests_, is_late);
  for (const auto& entry : digests_) {
    const auto before = earlier.digests_.find(entry.first);
    if (before == earlier.digests_.end()) {
      if (knew_late_parts || !is_late(entry)) note("new", entry.first);
    } else if (before->second != entry.second) {
      note("changed", entry.first);
    }
  }
  for (const auto& [part, digest] : earlier.digests_) {
    if (!digests_.contains(part)) note("missing", part);
  }
  if (parts_by_change.empty()) return std::nullopt;
  std::vector<std::string> changes;
  changes.reserve(parts_by_change.size());
  for (const auto& [change, parts] : parts_by_change)
    changes.push_back(fmt::format("{}: {}", change, first_few(parts, parts_named)));
  return fmt::to_string(fmt::join(changes, "; "));
}

}  // namespace brood::datasets
