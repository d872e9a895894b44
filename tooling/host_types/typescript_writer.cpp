// Writes a Module as interfaces, literal unions, and typed views of `Guard` and `Result`.

#include <fmt/format.h>

#include <cmath>

#include "host_types/module.hpp"
#include "host_types/source_text.hpp"
#include "values/number.hpp"

namespace gatelang::tooling::host_types {
namespace {

constexpr std::string_view typescript_guard_template = R"(
export type {0}Output = {1};
export type {8} = {9};
export type {0}Result =
  | Exclude<gatelang.Result<{0}Output>, {{ outcome: "fallback" }}>{2};

export interface {0}Guard extends gatelang.Guard<{0}Output{3}> {{
  check(text: gatelang.Text, {4}): {0}Result;
  checkResponse(response: object | gatelang.Text, {4} & {{ tool?: string }}): {0}Result;
  callFailed(status: number, {4} & {{ detail?: string }}): {0}Result;
  stream({4} & gatelang.StreamOptions): gatelang.Stream<{0}Output{3}, {8}>;
{5}}}

{6}export function get{0}Guard(rules: gatelang.Rules | gatelang.LiveRules): {0}Guard {{
  return rules.guard({7}) as {0}Guard;
}}
)";

constexpr std::string_view typescript_given_types = R"(
/** The member exists only for the type checker, which would otherwise accept any object as prepared data. */
export type _Prepared<Data> = gatelang.Given & { readonly __preparedFrom: Data };
export type _Options<Data> = Omit<gatelang.CheckOptions, "given"> & { given: Data | _Prepared<Data> | gatelang.Text };
)";

std::string format_typescript_set(const Definition& set) {
  std::vector<std::string> literals;
  for (const runtime::Value member : set.members) {
    const bool is_unsafe = member.is_number() && std::abs(to_double(member)) >= 0x1p53;
    literals.push_back(is_unsafe ? "number | bigint" : format_json(member));
  }
  return literals.empty() ? "never" : join_alternatives(literals);
}

std::string format_typescript_type(const Module& module, const HostType& type) {
  std::vector<std::string> operands;
  for (const HostType& operand : type.operands) operands.push_back(format_typescript_type(module, operand));
  switch (type.kind) {
    case HostType::Kind::null: return "null";
    case HostType::Kind::boolean: return "boolean";
    case HostType::Kind::integer:
    case HostType::Kind::number: return type.is_bounded ? "number" : "number | bigint";
    case HostType::Kind::string: return "string";
    case HostType::Kind::list: return operands[0].contains(' ') ? "(" + operands[0] + ")[]" : operands[0] + "[]";
    case HostType::Kind::map:
      if (type.operands[0].is(HostType::Kind::string)) return fmt::format("{{ [key: string]: {} }}", operands[1]);
      return fmt::format("{{ [key in {}]?: {} }}", operands[0], operands[1]);
    case HostType::Kind::union_type: return operands.empty() ? "never" : join_alternatives(operands);
    case HostType::Kind::named: {
      const Definition& definition = module.definitions[type.definition_index];
      const bool is_inline = definition.kind == Definition::Kind::set && !definition.is_declared;
      return is_inline ? format_typescript_set(definition) : definition.name;
    }
    default: return "gatelang.Json";
  }
}

/// A record is an object type, because an interface is not assignable to `gatelang.Json`.
std::string format_typescript_definition(const Module& module, const Definition& definition) {
  if (definition.kind == Definition::Kind::set) return format_typescript_set(definition);
  if (definition.kind == Definition::Kind::alias) return format_typescript_type(module, definition.target);
  std::string body;
  for (const HostField& field : definition.fields) {
    body += fmt::format("{}  {}{}: {};\n", format_block_comment(field.doc, "  "),
                        is_ascii_identifier(field.key) ? std::string(field.key) : quote_string(field.key),
                        field.is_optional ? "?" : "", format_typescript_type(module, field.type));
  }
  return "{\n" + body + "}";
}

std::string format_typescript_guard(const Module& module, const HostGuard& guard) {
  const std::string options = !guard.given_index     ? "options?: gatelang.CheckOptions"
                              : guard.requires_given ? fmt::format("options: _Options<{}Given>", guard.prefix)
                                                     : fmt::format("options?: _OptionalOptions<{}Given>", guard.prefix);
  const std::string fallback = fmt::format("\n  | Extract<gatelang.Result<{}>, {{ outcome: \"fallback\" }}>",
                                           guard.has_null_fallback ? "null" : guard.prefix + "Output");
  const std::string prepare =
      fmt::format("  prepare(given: {0}Given | gatelang.Text): _Prepared<{0}Given>;\n", guard.prefix);
  return fmt::format(typescript_guard_template, guard.prefix, format_typescript_type(module, guard.output),
                     guard.has_fallback ? fallback : "", guard.has_null_fallback ? " | null" : "", options,
                     guard.given_index ? prepare : "", format_block_comment(guard.doc), quote_string(guard.name),
                     guard.partial_name, format_typescript_type(module, guard.partial_output));
}

}  // namespace

std::string write_typescript(const Module& module) {
  std::string source = format_block_comment(describe_generated_file(module.file_name, "typescript"));
  source += "\nimport type * as gatelang from \"gatelang\";\n";
  source += typescript_given_types;
  source += "export type _OptionalOptions<Data> = { [key in keyof _Options<Data>]?: _Options<Data>[key] };\n";
  for (const Definition& definition : module.definitions) {
    if (definition.kind == Definition::Kind::set && !definition.is_declared) continue;
    source += fmt::format("\n{}export type {} = {};\n", format_block_comment(definition.doc), definition.name,
                          format_typescript_definition(module, definition));
  }
  for (const HostGuard& guard : module.guards) source += format_typescript_guard(module, guard);
  return source;
}

}  // namespace gatelang::tooling::host_types
