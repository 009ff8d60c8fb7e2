// The two ways in which a command goes wrong, which differ in their exit status.
#pragma once

#include <fmt/format.h>

#include <stdexcept>
#include <utility>

namespace brood {

/// Something failed: exit status 1.
class Error : public std::runtime_error {
 public:
  template <class... Args>
  explicit Error(fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

/// The caller asked for something that makes no sense: exit status 2, or HTTP status 400.
class Misuse : public Error {
 public:
  using Error::Error;
};

}  // namespace brood
