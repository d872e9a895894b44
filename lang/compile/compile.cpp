#include "compile/compile.hpp"

#include "check/checker.hpp"
#include "emit/emitter.hpp"
#include "json/syntax_errors.hpp"
#include "optimize/optimizer.hpp"
#include "schema/reader.hpp"

namespace gatelang::lang {

namespace {

/// A rule file cannot start with `{`.
bool is_schema_file(std::string_view name, std::string_view text) {
  if (text.starts_with(runtime::byte_order_mark)) text.remove_prefix(runtime::byte_order_mark.size());
  const std::size_t start = text.find_first_not_of(runtime::json_whitespace);
  return name.ends_with(".json") || (start != std::string_view::npos && text[start] == '{');
}

void emit_guards(const CompileOptions& options, Compilation& compilation) {
  Emitter emitter(compilation.program, {.declarations = compilation.unit.declarations});
  for (const GuardDeclaration* guard : compilation.unit.guards) {
    if (!compilation.diagnostics.empty()) return;
    try {
      compilation.guards.push_back(emitter.emit_guard(*guard, compilation.diagnostics));
    } catch (const ProgramTooLargeError& error) {
      compilation.diagnostics.add(guard->span, error.what());
    }
  }
  if (compilation.diagnostics.empty()) finish_program(compilation.program, options.fast_paths);
}

}  // namespace

void check_rules(std::string_view name, std::string_view text, const CompileOptions& options,
                 Compilation& compilation) {
  Checker checker(options, compilation.unit, compilation.diagnostics);
  is_schema_file(name, text) ? checker.check_schema_file(name, text) : checker.check_file(name, text);
}

void compile_rules(std::string_view name, std::string_view text, const CompileOptions& options,
                   Compilation& compilation) {
  check_rules(name, text, options, compilation);
  emit_guards(options, compilation);
}

void compile_schema_guard(std::string_view name, std::string_view text, const CompileOptions& options,
                          Compilation& compilation) {
  Checker(options, compilation.unit, compilation.diagnostics).check_schema_file(name, text);
  emit_guards(options, compilation);
}

void compile_validator(std::string_view name, std::string_view text, const CompileOptions& options,
                       Compilation& compilation) {
  CompilationUnit& unit = compilation.unit;
  SchemaReader reader(options, unit.ir, compilation.diagnostics);
  const Subschema* schema = reader.read(name, text);
  for (const Source* source : reader.sources()) unit.files.push_back({source, &unit.ir.store(Node{NodeKind::file})});
  if (schema == nullptr) return;
  try {
    compilation.guards.push_back(Emitter(compilation.program).emit_validator(*schema));
    finish_program(compilation.program, options.fast_paths);
  } catch (const ProgramTooLargeError& error) {
    compilation.diagnostics.add(schema->span, std::string("the schema is too large to compile: ") + error.what());
  }
}

}  // namespace gatelang::lang
