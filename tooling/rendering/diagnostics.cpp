#include "rendering/diagnostics.hpp"

#include "io/files.hpp"
#include "rendering/terminal.hpp"

namespace gatelang::tooling {

void write_diagnostic_location(runtime::JsonWriter& writer, const Diagnostic& diagnostic) {
  writer.write_member("file", diagnostic.file);
  writer.write_member("line", diagnostic.line).write_member("column", diagnostic.column);
}

void write_diagnostic_members(runtime::JsonWriter& writer, const Diagnostic& diagnostic) {
  write_diagnostic_location(writer, diagnostic);
  writer.write_member("message", diagnostic.message).write_member("hint", diagnostic.hint);
}

void print_diagnostics(const std::vector<Diagnostic>& diagnostics) {
  get_standard_output().flush();
  for (const Diagnostic& diagnostic : diagnostics) print_error(diagnostic.text(Styler::for_stderr().use_color));
}

}  // namespace gatelang::tooling
