#include "worker/program.hpp"

#include <fmt/ranges.h>

#include <ranges>

#include "common/crypto.hpp"

namespace brood::worker {
namespace {

bool is_script(const fs::path& file) {
  std::error_code unreadable;
  if (!fs::is_regular_file(file, unreadable) || fs::file_size(file) > 1 << 20) return false;
  const Descriptor opened = open_to_read(file);
  return opened && read_piece(opened).find('\0') == std::string::npos;
}

}  // namespace

std::string program_name(Command words) {
  std::string digest;
  for (std::size_t i = 0; i < words.size(); ++i) {
    if (i < 2 && digest.empty() && is_script(words[i]))
      digest = fmt::format(" (SHA-256 {:.8})", sha256(read_file(words[i])));
    std::error_code no_path;
    if (fs::is_regular_file(words[i], no_path)) words[i] = fs::path(words[i]).filename();
  }
  const std::string name = fmt::to_string(fmt::join(words, " "));
  constexpr std::size_t most_bytes = 150;
  if (name.size() <= most_bytes) return name + digest;
  return fmt::format("{:.60}… (SHA-256 {:.8})", name, sha256(name + digest));
}

Programs users_programs(const std::vector<std::string>& runs,
                        const std::vector<std::string>& runs_with_flags) {
  Programs programs;
  const auto add = [&](const std::string& run, bool with_flags) {
    const auto equals = run.find('=');
    const Command command =
        equals == std::string::npos ? Command() : split_command(run.substr(equals + 1));
    if (equals == 0 || command.empty()) throw Misuse("--run takes TYPE=COMMAND, not {}", run);
    if (!can_run(command.front()))
      throw Misuse("--run: {} is no program that can be run", command.front());
    const Command adapter{this_program(), "with-flags", "--", run.substr(equals + 1)};
    const Program program{.command = with_flags ? adapter : command, .name = program_name(command)};
    if (!programs.emplace(run.substr(0, equals), program).second)
      throw Misuse("--run names the type {} twice", run.substr(0, equals));
  };
  for (const std::string& run : runs) add(run, false);
  for (const std::string& run : runs_with_flags) add(run, true);
  return programs;
}

Programs with_built_in(Programs own, const Programs& built_in,
                       const std::vector<std::string>& types) {
  if (types.empty()) own.insert(built_in.begin(), built_in.end());
  for (const std::string& type : types) {
    const auto found = built_in.find(type.substr(0, type.find(':')));
    if (found != built_in.end()) own.emplace(type, found->second);
    if (!own.contains(type)) {
      throw Misuse("no program here runs the type {0}; pass --run {0}=COMMAND, or name one of {1}",
                   type, fmt::join(std::views::keys(built_in), ", "));
    }
  }
  return own;
}

}  // namespace brood::worker
