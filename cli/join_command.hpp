// The line that adds another machine to a study.
#pragma once

#include "cli/commands.hpp"
#include "producer/store/definition.hpp"

namespace brood::cli {

/// What stands for a token where others may read it.
inline std::string_view hidden(const std::string& token) {
  return token.empty() ? "" : "YOUR_TOKEN";
}

/// `token` may be empty. A user's program is named as in `programs`, or else by a placeholder.
std::string join_command(const std::string& url, std::string_view token,
                         const producer::Definition& study, const ProgramFlags& programs = {});

/// The same for the machine that times candidates.
std::string join_command(const std::string& url, std::string_view token, const std::string& type);

}  // namespace brood::cli
