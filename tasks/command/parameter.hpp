// One declared parameter. Each of its values lies somewhere from 0 to 1, whatever its type.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/json.hpp"

namespace brood::command {

struct Parameter {
  enum class Type { real, integer, choice };

  /// A `Misuse` names the parameter and its fault.
  static Parameter declared(const std::string& name, const Json& declaration);

  /// Of a vector, these two are about one element.
  Json value_at(double place) const;
  double place_of(const Json& value) const;

  std::string name;
  Type type = Type::real;
  double low = 0;
  double high = 0;
  bool logarithmic = false;
  Json::array_t choices = {};            // A flag's are false and true.
  std::optional<std::size_t> size = {};  // Of a vector.
  std::vector<double> start = {};        // Its places; empty if none is given.
};

}  // namespace brood::command
