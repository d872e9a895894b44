#pragma once

#include <filesystem>
#include <functional>
#include <mutex>
#include <set>
#include <string>
#include <utility>

#include "gatelang/live_rules.hpp"

namespace gatelang {

/// A binding that compiles rule files itself calls `set_path` and `reload_with` directly.
struct LiveRules::Data {
  explicit Data(Rules initial_rules) : rules(std::move(initial_rules)) {}

  /// Makes the rules reloadable. It must be called before the rules are shared with another thread.
  void set_path(const std::filesystem::path& rules_path, bool has_import_reader);
  /// Calls `load_and_replace` with the path, one reload at a time. Throws Error if there is no path.
  void reload_with(const std::function<void(const std::filesystem::path&)>& load_and_replace);

  std::filesystem::path path;
  Options options;
  /// Held for a complete reload, so that a slow reload cannot overwrite newer rules. It is recursive because the
  /// host's import reader runs while it is held.
  std::recursive_mutex reload_mutex;
  /// Protects the members below.
  std::mutex rules_mutex;
  Rules rules;
  std::set<std::string, std::less<>> guards_in_use;
};

}  // namespace gatelang
