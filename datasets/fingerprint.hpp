// Tells whether data is the same as before, and what differs. It covers what the user's files hold
// and how they are labelled, but not where they lie, their times, or how brood splits and packs
// them.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "common/json.hpp"

namespace brood::datasets {

class Fingerprint {
 public:
  /// Throws if a newer brood wrote it.
  static Fingerprint from_json(const Json& json);
  /// About 50 bytes a part, so too large for a summary that is sent around.
  Json to_json() const;

  /// `part` must read well in a message: `train/ball/1.png`, `column speed of log.csv`. The order
  /// of the calls does not matter.
  void add(std::string part, std::string_view contents);
  /// The same, for contents whose `digest_of` is known.
  void add_digest(std::string part, std::string digest);
  /// The same, for a part that earlier releases did not read. It is no change since an earlier
  /// fingerprint that has no such part at all.
  void add_late_digest(const std::string& part, std::string digest);
  static std::string digest_of(std::string_view contents);

  /// Such as `changed: a.png; new: b.png, c.png`. Empty if the data is the same.
  std::optional<std::string> changes_since(const Fingerprint& earlier) const;

  bool empty() const { return digests_.empty(); }
  bool operator==(const Fingerprint&) const = default;

 private:
  std::map<std::string, std::string> digests_;
};

}  // namespace brood::datasets
