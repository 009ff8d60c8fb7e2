#include "nn/export/c/text.hpp"

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <cmath>
#include <ranges>
#include <regex>

#include "common/errors.hpp"

namespace brood::nn::c {
namespace {

// clang-format off
// NOLINTBEGIN(modernize-avoid-c-arrays)
constexpr char tensors_bytes[] = {
#embed "tensors.c.in"
};
constexpr char float_layers_bytes[] = {
#embed "float_layers.c.in"
};
constexpr char integer_vectors_bytes[] = {
#embed "integer_vectors.c.in"
};
constexpr char integer_layers_bytes[] = {
#embed "integer_layers.c.in"
};
constexpr char frames_bytes[] = {
#embed "frames.c.in"
};
constexpr char detect_header_bytes[] = {
#embed "detect.h.in"
};
constexpr char detect_bytes[] = {
#embed "detect.c.in"
};
constexpr char stopwatch_bytes[] = {
#embed "stopwatch.c.in"
};
// NOLINTEND(modernize-avoid-c-arrays)
// clang-format on

std::string identifier_for(std::string_view stem) {
  const std::string words =
      std::regex_replace(std::regex_replace(std::string(stem), std::regex("[^A-Za-z0-9]+"), "_"),
                         std::regex("^_|_$"), "");
  // The C library has macros such as SIZE_WIDTH.
  const std::regex unusable(
      "[0-9].*|u?int(_least|_fast)?(8|16|32|64|ptr|max)?|[su]?char|u?shrt|u?l?long|size|ptrdiff|"
      "wchar|wint|bool|sig_atomic",
      std::regex::icase);
  if (words.empty()) return "model";
  return std::regex_match(words, unusable) ? "model_" + words : words;
}

/// Question marks could make a trigraph, and stars the end of a comment.
std::string escaped(std::string_view text, std::string_view also) {
  std::string result;
  for (const unsigned char byte : text) {
    const bool is_plain = byte >= ' ' && byte <= '~' && byte != '\\' && byte != '?' &&
                          byte != '*' && also.find(static_cast<char>(byte)) == also.npos;
    result += is_plain ? std::string(1, static_cast<char>(byte)) : fmt::format("\\{:03o}", byte);
  }
  return result;
}

}  // namespace

const std::string_view tensors_text(tensors_bytes, sizeof tensors_bytes);
const std::string_view float_layers_text(float_layers_bytes, sizeof float_layers_bytes);
const std::string_view integer_vectors_text(integer_vectors_bytes, sizeof integer_vectors_bytes);
const std::string_view integer_layers_text(integer_layers_bytes, sizeof integer_layers_bytes);
const std::string_view frames_text(frames_bytes, sizeof frames_bytes);
const std::string_view detect_header_text(detect_header_bytes, sizeof detect_header_bytes);
const std::string_view detect_text(detect_bytes, sizeof detect_bytes);
const std::string_view stopwatch_text(stopwatch_bytes, sizeof stopwatch_bytes);

Prefix::Prefix(std::string_view stem)
    : name(identifier_for(stem)), macro(boost::to_upper_copy(name)) {}

std::string Prefix::in(std::string_view text) const {
  return boost::replace_all_copy(boost::replace_all_copy(std::string(text), "@name@", name),
                                 "@NAME@", macro);
}

std::string float_literal(float value) {
  if (!std::isfinite(value)) throw Error("the model has a weight that is not finite");
  // Subnormal numbers are slow on many processors, and change nothing.
  return std::isnormal(value) ? fmt::format("{:#}f", value) : "0";
}

std::string string_literal(std::string_view text) { return '"' + escaped(text, "\"") + '"'; }

std::string comment_lines(std::string_view text) {
  std::string lines;
  for (const auto line : std::views::split(text, '\n')) {
    if (!line.empty()) lines += "   " + escaped({line.begin(), line.end()}, "") + '\n';
  }
  return lines;
}

}  // namespace brood::nn::c
