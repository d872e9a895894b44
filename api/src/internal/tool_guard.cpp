// The guard of a tool's arguments. It is built from the schema directly, because parsing a rule file and the standard
// modules would cost far more than a small schema does.

#include "emit/emitter.hpp"
#include "internal/compiled_rules.hpp"
#include "optimize/optimizer.hpp"
#include "schema/reader.hpp"
#include "schema/translator.hpp"

namespace gatelang {
namespace {

const lang::JunkPatterns& get_tool_junk_patterns() {
  // It is never destroyed, because a tool's guard may have static storage duration too.
  static const Rules* const rules = new Rules(Rules::compile("guard tool v1 { junk ToolArguments output any }"));
  return HandleAccess::get_data(*rules)->compilation.unit.guards.front()->junk;
}

}  // namespace

Guard compile_tool_guard(std::string_view schema_json, const Options& options, bool exact, bool junk) {
  const auto compile = [&](std::string_view name, std::string_view text, const lang::CompileOptions& compile_options,
                           lang::Compilation& compilation) {
    lang::CompilationUnit& unit = compilation.unit;
    lang::SchemaReader reader(compile_options, unit.ir, compilation.diagnostics, lang::SchemaUse::guard);
    const lang::Subschema* schema = reader.read(name, text);
    if (schema == nullptr) return;
    for (const lang::Source* source : reader.sources()) {
      unit.files.push_back({source, &unit.ir.store(lang::Node{lang::NodeKind::file})});
    }
    lang::GuardDeclaration& guard =
        unit.ir.store(lang::GuardDeclaration{.name = "tool", .span = schema->span, .version = 1, .exact = exact});
    if (junk) guard.junk = get_tool_junk_patterns();
    guard.takes_tool_arguments = true;
    unit.guards.push_back(&guard);
    try {
      guard.output.type = &lang::SchemaTranslator(unit.ir, true).translate(*schema);
      lang::Emitter emitter(compilation.program, {.tool_arguments = true});
      compilation.guards.push_back(emitter.emit_guard(guard, compilation.diagnostics));
    } catch (lang::SchemaError& error) {
      compilation.diagnostics.add(std::move(error.error));
    } catch (const lang::ProgramTooLargeError& error) {
      compilation.diagnostics.add(guard.span, error.what());
    }
    if (compilation.diagnostics.empty()) lang::finish_program(compilation.program, compile_options.fast_paths);
  };
  return compile_rules_with(compile, schema_json, "parameters", options).guard();
}

}  // namespace gatelang
