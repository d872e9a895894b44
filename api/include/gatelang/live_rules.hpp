#pragma once

#include <filesystem>
#include <memory>
#include <string_view>

#include "gatelang/rules.hpp"

namespace gatelang {

/// Rules that can be replaced while the host runs. It is thread-safe, and its copies share one state.
///
///     gatelang::LiveRules live("order.guard");
///     live.guard("order").check(text);  // for each answer; it finishes on the rules that it started with
///     live.reload();                    // when the file has been edited
class LiveRules {
 public:
  /// Throws RuleError.
  explicit LiveRules(const std::filesystem::path& path, const Options& options = {});
  /// With no path, the rules can be replaced but not reloaded.
  explicit LiveRules(Rules rules);

  Rules current() const;
  /// Returns a guard of the current rules. Afterwards, `reload` and `replace` throw RuleError for rules that lack it.
  Guard guard(std::string_view name = {}) const;

  /// Reads the file and its imports again. If it throws RuleError, the previous rules stay active.
  void reload();
  /// Like `reload`, for rules that the host has compiled.
  void replace(const Rules& rules);

  struct Data;

 private:
  friend struct HandleAccess;
  std::shared_ptr<Data> data_;
};

}  // namespace gatelang
