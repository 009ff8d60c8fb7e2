// The pieces of C source: names, literals, and the fixed texts in this folder's .in files.
#pragma once

#include <string>
#include <string_view>

namespace brood::nn::c {

/// What a model's functions and macros start with.
struct Prefix {
  /// For any file's name.
  explicit Prefix(std::string_view stem);

  /// Replaces `@name@` and `@NAME@`.
  std::string in(std::string_view text) const;

  std::string name;
  std::string macro;
};

/// Throws `Error` unless it is finite.
std::string float_literal(float value);
/// Safe inside a comment too.
std::string string_literal(std::string_view text);
/// Lines for the inside of a comment, which `text` cannot end.
std::string comment_lines(std::string_view text);

extern const std::string_view tensors_text;
extern const std::string_view float_layers_text;
extern const std::string_view integer_vectors_text;
extern const std::string_view integer_layers_text;
extern const std::string_view frames_text;
extern const std::string_view detect_header_text;
extern const std::string_view detect_text;
extern const std::string_view stopwatch_text;

}  // namespace brood::nn::c
