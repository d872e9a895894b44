#include "rendering/stream_printer.hpp"

#include <fmt/format.h>

#include <utility>

#include "json/stream_writer.hpp"
#include "text/utf8.hpp"

namespace gatelang::tooling {

std::string JsonStreamPrinter::format_patch(const Patch& patch, std::uint64_t offset) {
  std::string line = patch.json();
  line.pop_back();
  return fmt::format("{},\"offset\":{}}}\n", line, offset);
}

std::string JsonStreamPrinter::format_abort(Gate gate, std::string_view code, std::uint64_t offset) {
  std::string line;
  runtime::JsonWriter writer(line);
  writer.begin_object().write_member("op", "abort").write_member("gate", name(gate)).write_member("code", code);
  writer.write_member("offset", offset).end_object();
  return line + '\n';
}

std::string JsonStreamPrinter::format_result(const Result& result, const NamedInput&, std::uint64_t offset) {
  return fmt::format("{{\"op\":\"result\",\"result\":{},\"offset\":{}}}\n", result.json(), offset);
}

std::string TextStreamPrinter::close_string() { return std::exchange(open_path_, std::nullopt) ? "\"\n" : ""; }

std::string TextStreamPrinter::start_line(std::uint64_t offset, std::string_view operation, TextStyle style) {
  has_printed_ = true;
  return fmt::format("{}{}  {}", close_string(), styler_.apply(TextStyle::dim, fmt::format("{:<6}", offset)),
                     styler_.apply(style, fmt::format("{:<7}", operation)));
}

std::string TextStreamPrinter::format_patch(const Patch& patch, std::uint64_t offset) {
  const PatchOperation operation = patch.operation();
  const std::string path = patch.path();
  std::string json = patch.value().present() ? patch.value().json() : "";
  const bool is_string = patch.value().type() == Value::Type::string;
  if (is_string) json.pop_back();
  if (operation == PatchOperation::append && open_path_ == path) return json.substr(1);

  const bool is_retraction = operation == PatchOperation::remove || operation == PatchOperation::replace;
  std::string line = start_line(offset, name(operation), is_retraction ? TextStyle::warning : TextStyle::info);
  if (!path.empty()) line += ' ' + runtime::escape_for_display(path);
  if (!json.empty()) line += ' ' + json;
  if (!is_string) return line + '\n';
  open_path_ = path;
  return line;
}

std::string TextStreamPrinter::format_abort(Gate gate, std::string_view code, std::uint64_t offset) {
  return fmt::format("{} {}: {}\n", start_line(offset, "abort", TextStyle::error), name(gate),
                     runtime::escape_for_display(code));
}

std::string TextStreamPrinter::format_result(const Result& result, const NamedInput& answer, std::uint64_t) {
  return close_string() + (has_printed_ ? "\n" : "") + render_result(result, answer, styler_);
}

}  // namespace gatelang::tooling
