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

std::optional<std::string> Fingerprint::changes_since(const Fingerprint& earlier) const {
  std::map<std::string_view, std::vector<std::string>> parts_by_change;
  for (const auto& [part, digest] : digests_) {
    const auto before = earlier.digests_.find(part);
    if (before == earlier.digests_.end()) {
      parts_by_change["new"].push_back(part);
    } else if (before->second != digest) {
      parts_by_change["changed"].push_back(part);
    }
  }
  for (const auto& [part, digest] : earlier.digests_) {
    if (!digests_.contains(part)) parts_by_change["missing"].push_back(part);
  }
  if (parts_by_change.empty()) return std::nullopt;
  std::vector<std::string> changes;
  changes.reserve(parts_by_change.size());
  for (const auto& [change, parts] : parts_by_change)
    changes.push_back(fmt::format("{}: {}", change, first_few(parts, parts_named)));
  return fmt::to_string(fmt::join(changes, "; "));
}

}  // namespace brood::datasets
