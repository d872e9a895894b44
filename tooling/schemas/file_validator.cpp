#include "schemas/file_validator.hpp"

#include <array>
#include <utility>

#include "internal/compiled_rules.hpp"
#include "io/files.hpp"
#include "json/reader.hpp"
#include "json/stream_writer.hpp"
#include "json/syntax_errors.hpp"
#include "schema/document_root.hpp"

namespace gatelang::tooling {
namespace {

/// Calls `handle_line` with each line, and `before_read` before it blocks for more input. A line longer than
/// `max_bytes` is truncated, but is still longer than `max_bytes`.
void for_each_line(InputFile& input, std::size_t max_bytes, auto handle_line, auto before_read) {
  std::array<char, 1 << 16> block;
  std::string line;
  while (const std::size_t count = input.read(block.data(), block.size())) {
    for (std::string_view rest(block.data(), count); !rest.empty();) {
      const std::string_view part = rest.substr(0, rest.find('\n'));
      if (line.size() <= max_bytes) line += part;
      if (part.size() == rest.size()) break;
      rest.remove_prefix(part.size() + 1);
      handle_line(line);
      line.clear();
    }
    before_read();
  }
  handle_line(line);
}

bool is_blank_line(std::string_view line) {
  if (line.starts_with(runtime::byte_order_mark)) line.remove_prefix(runtime::byte_order_mark.size());
  return line.find_first_not_of(" \t\r") == std::string_view::npos;
}

const lang::Source& get_main_source(const Rules& rules) {
  return *HandleAccess::get_data(rules)->compilation.unit.files.front().source;
}

}  // namespace

FileValidator::FileValidator(const std::string& schema_path, const Options& options)
    : rules_(load_rules_with(lang::compile_validator, schema_path, options)), limits_(options.limits) {}

std::string_view FileValidator::get_schema_name() const { return get_main_source(rules_).name(); }

bool FileValidator::lacks_schema_keywords() const {
  runtime::Arena arena;
  const runtime::ParseResult document =
      runtime::JsonReader().read(get_main_source(rules_).text(), arena, limits_.rule_file_depth);
  return document && lang::lacks_schema_keywords(*lang::find_schema_root(document->value).json);
}

CheckedFile FileValidator::validate_file(const std::string& path) const {
  std::string text = read_file_prefix(path, limits_.answer_bytes);
  Result result = rules_.guard().check(text);
  return {std::move(text), std::move(result)};
}

bool FileValidator::validate_lines(const std::string& path, OutputFile& output) const {
  const Guard guard = rules_.guard();
  InputFile input(path);
  std::uint64_t line_number = 0;
  bool all_valid = true;
  const auto validate_line = [&](std::string_view line) {
    ++line_number;
    if (line.size() <= limits_.answer_bytes && is_blank_line(line)) return;
    const Result result = guard.check(line);
    output.write(format_validation_json(result, line_number));
    all_valid = all_valid && result.ok();
  };
  for_each_line(input, limits_.answer_bytes, validate_line, [&] { output.flush(); });
  return all_valid;
}

std::string format_validation_json(const Result& result, std::optional<std::uint64_t> line_number) {
  std::string out;
  runtime::JsonWriter writer(out);
  writer.begin_object().write_member("valid", result.ok());
  if (line_number && !result.ok()) writer.write_member("line", *line_number);
  for (const Finding& failure : result.findings()) {
    writer.write_member("gate", name(failure.gate)).write_member("code", failure.code);
    writer.write_member("path", failure.path).write_member("message", failure.message);
  }
  writer.end_object();
  return out + '\n';
}

}  // namespace gatelang::tooling
