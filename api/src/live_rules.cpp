#include "internal/live_rules.hpp"

#include <mutex>
#include <string>

#include "gatelang/errors.hpp"
#include "internal/compiled_rules.hpp"

namespace gatelang {

void LiveRules::Data::set_path(const std::filesystem::path& rules_path, bool has_import_reader) {
  // The working directory may change before the next reload. An import reader expects the paths that the host used.
  path = has_import_reader ? rules_path : std::filesystem::absolute(rules_path);
}

void LiveRules::Data::reload_with(const std::function<void(const std::filesystem::path&)>& load_and_replace) {
  if (path.empty()) throw Error("cannot reload rules that were not loaded from a file; call `replace` instead");
  const std::lock_guard lock(reload_mutex);
  load_and_replace(path);
}

LiveRules::LiveRules(Rules rules) : data_(std::make_shared<Data>(std::move(rules))) {}

LiveRules::LiveRules(const std::filesystem::path& path, const Options& options)
    : LiveRules(Rules::load(path, options)) {
  data_->set_path(path, options.read_import != nullptr);
  data_->options = options;
}

Rules LiveRules::current() const {
  const std::lock_guard lock(data_->rules_mutex);
  return data_->rules;
}

Guard LiveRules::guard(std::string_view name) const {
  const std::lock_guard lock(data_->rules_mutex);
  Guard found = data_->rules.guard(name);
  if (!data_->guards_in_use.contains(name)) data_->guards_in_use.emplace(name);
  return found;
}

void LiveRules::reload() {
  data_->reload_with([this](const std::filesystem::path& path) { replace(Rules::load(path, data_->options)); });
}

void LiveRules::replace(const Rules& rules) {
  // Declared before `lock`, so that the previous rules are destroyed after the mutex is unlocked.
  Rules previous_rules = rules;
  const std::lock_guard lock(data_->rules_mutex);
  try {
    for (const std::string& name : data_->guards_in_use) rules.guard(name);
  } catch (const Error& error) {
    Diagnostic diagnostic;
    diagnostic.file = HandleAccess::get_data(rules)->compilation.unit.files.front().source->name();
    diagnostic.message = error.what();
    diagnostic.hint = "the host uses that guard, so the previous rules stay active";
    throw RuleError({diagnostic});
  }
  std::swap(data_->rules, previous_rules);
}

}  // namespace gatelang
