#include <boost/algorithm/string.hpp>
#include <iostream>

#include "datasets/tables/table.hpp"
#include "tasks/command/command.hpp"

namespace brood::command {
namespace {

std::string flag_value(const Json& value) {
  if (!value.is_array()) return value.is_string() ? value.get<std::string>() : to_text(value);
  std::vector<std::string> elements;
  for (const Json& element : value) elements.push_back(flag_value(element));
  return boost::join(elements, ",");
}

/// Gives the answer of an evaluator.
Json run_with_flags(Command program, const Json& parameters) {
  for (const auto& [name, value] : parameters.items()) {
    // With `=`, as many parsers would take a negative number for another flag.
    if (value != false)
      program.push_back(value == true ? "--" + name
                                      : fmt::format("--{}={}", name, flag_value(value)));
  }
  const std::string output = boost::trim_copy(output_of(program, &std::cerr));
  const std::string last_line = boost::trim_copy(output.substr(output.find_last_of("\r\n") + 1));
  // A comma might set off thousands, or another number.
  if (const auto number = number_in(last_line); number && !boost::contains(last_line, ","))
    return {{"result", *number}};
  if (boost::iequals(last_line, "failed"))
    return {{"error", "the program said that it failed"}, {"final", true}};
  throw Error("the last line that {} prints must be a finite number, but its output ends in \"{}\"",
              program.front(), output.substr(std::max<std::size_t>(output.size(), 300) - 300));
}

}  // namespace

void serve_with_flags(const Command& program, std::istream& in, std::ostream& out) {
  for (std::string line; std::getline(in, line);) {
    Json answer;
    try {
      answer = run_with_flags(program, Json::parse(line).at("payload").at("parameters"));
    } catch (const std::exception& error) {
      answer = {{"error", error.what()}};
    }
    out << to_text(answer) << '\n' << std::flush;
  }
}

}  // namespace brood::command
