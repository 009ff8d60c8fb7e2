// One declared parameter. Each of its values lies somewhere from 0 to 1, whatever its type.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/json.hpp"
#include "tasks/contract/axis.hpp"

namespace brood::command {

struct Parameter {
  enum class Type { real, integer, choice };

  /// A `Misuse` names the parameter and its fault.
  static Parameter declared(const std::string& name, const Json& declaration);

  /// Of a vector, these two are about one element.
  Json value_at(double place) const;
  double place_of(const Json& value) const;
  std::string name_of(std::size_t element) const;
  Axis axis() const;

  /// A whole value as a genome has it. Throws a `Misuse` about `what` if it is out of range.
  Json accepted(const Json& value, const std::string& what) const;

  std::string name;
  Type type = Type::real;
  double low = 0;
  double high = 0;
  bool logarithmic = false;
  Json::array_t choices = {};            // A flag's are false and true.
  std::optional<std::size_t> size = {};  // Of a vector.
  std::optional<Json> start = {};
  std::optional<Json> fixed = {};  // The one value at which it is held.
};

}  // namespace brood::command
