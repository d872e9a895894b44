#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "gatelang/rules.hpp"
#include "io/answer_input.hpp"
#include "io/output_file.hpp"

namespace gatelang::tooling {

/// Validates files against a JSON Schema, with no salvage, coercion or junk list. A path of `-` is standard input.
class FileValidator {
 public:
  /// Throws RuleError if the schema is invalid.
  FileValidator(const std::string& schema_path, const Options& options);

  std::string_view get_schema_name() const;
  /// Returns true if the schema has only unknown keywords, which suggests that it is a data file.
  bool lacks_schema_keywords() const;

  CheckedFile validate_file(const std::string& path) const;
  /// Validates each non-blank line, and writes one line of JSON for it to `output`, which is flushed before each read.
  /// Returns true if every line is valid.
  bool validate_lines(const std::string& path, OutputFile& output) const;

 private:
  Rules rules_;
  Limits limits_;
};

/// Returns one line of JSON with `valid`. For an invalid instance it also has `line_number`, if any, and the failure.
std::string format_validation_json(const Result& result, std::optional<std::uint64_t> line_number = std::nullopt);

}  // namespace gatelang::tooling
