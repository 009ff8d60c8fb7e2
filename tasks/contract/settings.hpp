// Settings, declared once. Validation, `--help`, the REST schema and the dashboard's forms all come
// from the declaration.
#pragma once

#include <string>
#include <vector>

#include "common/errors.hpp"
#include "common/json.hpp"

namespace brood {

struct Setting {
  enum class Type { integer, real, text, choice, flag, object, names };

  static Setting integer(std::string name, std::int64_t fallback, double low, double high,
                         std::string help);
  static Setting real(std::string name, double fallback, double low, double high, std::string help);
  /// `low` and `high` bound its length in bytes.
  static Setting text(std::string name, std::string fallback, double low, double high,
                      std::string help);
  /// The first choice is the default.
  static Setting choice(std::string name, std::vector<std::string> choices, std::string help);
  static Setting flag(std::string name, bool fallback, std::string help);
  /// Empty by default. Its owner checks what is in it.
  static Setting object(std::string name, std::string help);
  /// A list of at most `most` texts. One text stands for a list of it, and a number for its text.
  static Setting names(std::string name, const std::vector<std::string>& fallback, double most,
                       std::string help);

  /// As in "a whole number from 1 to 10".
  std::string expectation() const;

  std::string name;
  Type type;
  Json fallback;
  double low = 0;
  double high = 0;
  std::vector<std::string> choices = {};
  std::string help;
};
using Declaration = std::vector<Setting>;

/// A wrong value, with the name of its setting so that a form can show it there.
class SettingError : public Misuse {
 public:
  SettingError(std::string setting, std::string_view complaint)
      : Misuse("{} {}", setting, complaint), setting_(std::move(setting)) {}
  const std::string& setting() const { return setting_; }

 private:
  std::string setting_;
};

/// Checks an object of values, and fills in the defaults.
Json resolve(const Declaration& declaration, const Json& given);
/// Checks one value.
Json checked(const Setting& setting, const Json& value);

/// The command-line flag that gives a setting, such as `--max-macs`.
std::string flag_of(std::string setting);

Json schema_of(const Declaration& declaration);

/// Finds the problem or algorithm of that name, or throws a `Misuse` that lists them.
template <class Kind>
const Kind& find_kind(const std::vector<Kind>& kinds, std::string_view name,
                      std::string_view what) {
  std::string names;
  for (const Kind& kind : kinds) {
    if (kind.name == name) return kind;
    names += (names.empty() ? "" : ", ") + kind.name;
  }
  throw Misuse("there is no {} \"{}\"; there are {}", what, name, names);
}

}  // namespace brood
