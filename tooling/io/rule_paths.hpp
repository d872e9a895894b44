#pragma once

#include <string>
#include <vector>

namespace gatelang::tooling {

/// Returns the files in `paths` and the `.guard` files below its directories, without duplicates. Skips hidden entries
/// and node_modules. Empty `paths` means the current directory. Throws Error if a directory has no rule file.
std::vector<std::string> find_rule_files(const std::vector<std::string>& paths);

/// Returns a key that is equal for all paths to one file: its canonical path, or `path` if it does not exist.
std::string get_file_identity(const std::string& path);

}  // namespace gatelang::tooling
