#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "gatelang/function.hpp"
#include "gatelang/guard.hpp"
#include "gatelang/limits.hpp"
#include "gatelang/schema_options.hpp"

namespace gatelang {

struct Options {
  Limits limits;
  /// Returns the text of an imported file, or `std::nullopt` if it does not exist. `path` is the import's path
  /// joined to the directory of the importing file. `Rules::load` reads the file system unless this is set;
  /// `Rules::compile` never does.
  std::function<std::optional<std::string>(const std::string& path)> read_import;
  /// Fixes `today()` in rules, as `YYYY-MM-DD`. If it is empty, `today()` is the system's date in UTC.
  std::string today;
  std::vector<Function> functions;
  /// For the JSON Schemas that the rules use.
  SchemaOptions schemas;
  /// For testing: if false, no fast path is used. Results are identical, and checks are slower.
  bool fast_paths = true;
  /// For tools: if true, the rules load even if `functions` lacks one that an `extern fn` declares. A check that calls
  /// it throws UnregisteredFunctionError.
  bool allow_unregistered_functions = false;
};

/// A compiled rule file. It is immutable, cheap to copy, and thread-safe.
///
///     const gatelang::Guard guard = gatelang::Rules::load("order.guard").guard("order");
///     const gatelang::Result result = guard.check(text);
///     if (result.ok()) ship(result.value()["order_id"].as_string());
class Rules {
 public:
  /// All three throw RuleError. The first two also take a JSON Schema in place of a rule file.
  static Rules load(const std::filesystem::path& path, const Options& options = {});
  static Rules compile(std::string_view text, std::string_view name = "<rules>", const Options& options = {});
  /// Compiles one guard, called `name`, that salvages, coerces and checks for junk, and releases only what the schema
  /// allows.
  static Rules from_schema(std::string_view json, std::string_view name = "schema", const Options& options = {});

  /// Returns the guard called `name`, or by default the file's first. Throws Error if there is none.
  Guard guard(std::string_view name = {}) const;
  std::vector<std::string_view> guard_names() const;

  struct Data;

 private:
  friend struct HandleAccess;
  explicit Rules(std::shared_ptr<const Data> data) : data_(std::move(data)) {}

  std::shared_ptr<const Data> data_;
};

}  // namespace gatelang
