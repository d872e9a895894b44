#include "io/rule_paths.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "gatelang/errors.hpp"
#include "source/diagnostics.hpp"

namespace gatelang::tooling {
namespace {

std::vector<std::string> search_directory(const std::string& directory) {
  std::vector<std::string> files;
  try {
    for (std::filesystem::recursive_directory_iterator entry(directory), end; entry != end; ++entry) {
      const std::string name = entry->path().filename().string();
      if (name.starts_with('.') || name == "node_modules") {
        entry.disable_recursion_pending();
      } else if (name.ends_with(".guard") && !entry->is_directory()) {
        const std::string path = entry->path().string();
        files.push_back(path.substr(path.starts_with("./") ? 2 : 0));
      }
    }
  } catch (const std::filesystem::filesystem_error& error) {
    throw Error(fmt::format("cannot search {}: {}", lang::quote_code(directory), error.code().message()));
  }
  if (files.empty())
    throw Error(fmt::format("there is no .guard file in the directory {}", lang::quote_code(directory)));
  std::ranges::sort(files);
  return files;
}

}  // namespace

std::string get_file_identity(const std::string& path) {
  std::error_code error;
  const std::filesystem::path canonical = std::filesystem::canonical(path, error);
  return error ? path : canonical.string();
}

std::vector<std::string> find_rule_files(const std::vector<std::string>& paths) {
  std::vector<std::string> files;
  std::set<std::string> identities;
  const auto add_file = [&](const std::string& file) {
    if (identities.insert(get_file_identity(file)).second) files.push_back(file);
  };
  for (const std::string& path : paths.empty() ? std::vector<std::string>{"."} : paths) {
    // A path that cannot be read is reported when it is loaded, and the other files still run.
    std::error_code ignored;
    if (std::filesystem::is_directory(path, ignored)) {
      std::ranges::for_each(search_directory(path), add_file);
    } else {
      add_file(path);
    }
  }
  return files;
}

}  // namespace gatelang::tooling
