#include "schemas/import_file.hpp"

#include <fmt/format.h>

#include <filesystem>

#include "gatelang/errors.hpp"
#include "internal/compiled_rules.hpp"
#include "internal/rule_masker.hpp"
#include "io/files.hpp"
#include "schema/reader.hpp"

namespace gatelang::tooling {

lang::ImportResult import_schema_file(const std::string& path, const std::string& guard_name, const Options& options) {
  const std::size_t max_bytes = options.limits.rule_file_bytes;
  lang::CompileOptions compile_options = make_compile_options(options);
  compile_options.read_file = [max_bytes](const std::string& file) { return read_rule_file(file, max_bytes); };
  lang::IrContext context;
  lang::DiagnosticSink diagnostics;
  const lang::Subschema* root = lang::SchemaReader(compile_options, context, diagnostics, lang::SchemaUse::guard)
                                    .read(path, read_file(path, max_bytes));
  if (root == nullptr) throw RuleError(make_masked_diagnostics(diagnostics, lang::CompilationUnit()));

  const std::string file_name = std::filesystem::path(path).filename().string();
  lang::ImportResult imported =
      lang::import_schema(*root, guard_name.empty() ? file_name.substr(0, file_name.find('.')) : guard_name);
  try {
    Rules::compile(imported.rules, "<imported>", options);
  } catch (const RuleError& error) {
    throw Error(
        fmt::format("{} cannot be expressed as a rule file: {}\nUse it directly, with `output schema \"FILE\"`.",
                    get_display_name(path), error.diagnostics().front().message));
  }
  return imported;
}

}  // namespace gatelang::tooling
