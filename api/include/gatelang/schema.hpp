#pragma once

#include <filesystem>
#include <memory>
#include <string_view>

#include "gatelang/limits.hpp"
#include "gatelang/result.hpp"
#include "gatelang/schema_options.hpp"

namespace gatelang {

/// A compiled JSON Schema, of draft 4 to 2020-12, as an exact validator: no salvage, coercion or junk list. For those,
/// use `Rules::from_schema`. It is immutable, cheap to copy, and thread-safe.
///
///     const gatelang::Schema schema = gatelang::Schema::compile(R"({"type": "array", "maxItems": 2})");
///     const gatelang::Result result = schema.validate("[1, 2, 3]");
///     for (const gatelang::Finding& finding : result.findings()) show(finding.path, finding.message);
class Schema {
 public:
  /// Both throw RuleError. The schema may be untrusted: `Limits::rule_file_bytes` and `rule_file_depth` bound it.
  static Schema compile(std::string_view json, const SchemaOptions& options = {}, const Limits& limits = {},
                        std::string_view name = "<schema>");
  /// A relative reference is a path from the directory of `path`, unless `options.resolve` returns its text.
  static Schema load(const std::filesystem::path& path, const SchemaOptions& options = {}, const Limits& limits = {});

  /// The outcome is `accepted`, with the value unchanged, or `rejected`, with the first failure: gate `schema` and the
  /// keyword as its code, gate `parse` if the text is not one JSON value, or gate `limit`.
  Result validate(std::string_view json) const;

  struct Data;

 private:
  friend struct HandleAccess;
  explicit Schema(std::shared_ptr<const Data> data) : data_(std::move(data)) {}

  std::shared_ptr<const Data> data_;
};

}  // namespace gatelang
