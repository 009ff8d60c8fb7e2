// What SIGINT, SIGTERM and SIGHUP do to a process.
#pragma once

#include <filesystem>
#include <span>
#include <stop_token>
#include <vector>

namespace brood {

/// From now on these signals end the process as usual, but only after its children have ended and
/// its temporary folders are gone. Call it first in `main`, with the command line.
void clean_up_on_signals(std::span<char*> arguments);

/// That clean-up shall also remove `whole`, each with all in it, and then those of `folders` that
/// are empty. A later call replaces these paths.
void remove_on_signal(const std::vector<std::filesystem::path>& whole,
                      const std::vector<std::filesystem::path>& folders);

/// From now on the signals only request a stop. Call it before any thread starts.
std::stop_token stop_on_signals();

/// The process gets SIGTERM once its stdin closes.
void terminate_when_input_closes();

}  // namespace brood
