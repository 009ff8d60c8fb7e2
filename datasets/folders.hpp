// Finding and reading the files in a user's folder.
#pragma once

#include <string>
#include <vector>

#include "common/files.hpp"

namespace brood {

/// What operating systems and archivers leave behind.
bool is_hidden(const fs::path& path);

/// The paths of the files below a folder, from there, with `frame9` before `frame10`. Hidden files
/// and folders are left out. Throws at a FIFO or a device.
std::vector<std::string> find_files(const fs::path& folder);
/// Orders names as `find_files` does.
bool comes_before(const std::string& first, const std::string& second);

/// Their names, sorted, without hidden ones.
std::vector<std::string> subfolders_of(const fs::path& folder);

/// Throws at a FIFO or a device, which could keep a reader waiting for ever.
void refuse_special_file(const fs::path& path);
std::string read_regular_file(const fs::path& path);

/// In lower case and one Unicode form, and without spaces, dashes and underscores.
std::string plain_name(std::string name);
/// In lower case, with its dot.
std::string extension_of(const fs::path& file);

}  // namespace brood
