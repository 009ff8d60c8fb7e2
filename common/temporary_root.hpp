// The one folder in TMPDIR that holds all of a process's temporary folders. It is locked for as
// long as the process lives, which tells it from the folder of a killed process.
#pragma once

#include <filesystem>

namespace brood {

/// It is made at the first call, and removed at a normal exit.
std::filesystem::path temporary_root();

/// Removes the roots of this user's ended processes on this machine.
void remove_abandoned_roots();

}  // namespace brood
