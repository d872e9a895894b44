// Writes a Module as TypedDicts, literal types, and typed views of `gatelang.Guard` and `gatelang.Result`.

#include <fmt/format.h>

#include <algorithm>

#include "host_types/module.hpp"
#include "host_types/source_text.hpp"
#include "source/name_generator.hpp"

namespace gatelang::tooling::host_types {
namespace {

/// Also the built-in types in annotations, which a field of the same name would shadow.
constexpr std::string_view python_keywords =
    " False None True and as assert async await break class continue def del elif else except finally for from global"
    " if import in is lambda nonlocal not or pass raise return try while with yield bool dict float int list str ";

constexpr std::string_view python_imports = R"(# ruff: noqa
from collections.abc import Iterable
from decimal import Decimal
from typing import TYPE_CHECKING, Any, Literal, Never, NotRequired, TypedDict, cast

import gatelang

# These classes exist only for the type checker. At run time, a result is a gatelang.Result.
if TYPE_CHECKING:

    class _Result[_Ok: bool, _Outcome: str, _Value](gatelang.Result):  # type: ignore[misc, unused-ignore]
        @property
        def ok(self) -> _Ok: ...
        @property
        def outcome(self) -> _Outcome: ...  # type: ignore[override, unused-ignore]
        @property
        def value(self) -> _Value: ...
        def __bool__(self) -> _Ok: ...
)";

constexpr std::string_view python_guard_template = R"(

type {0}Output = {1}
type {9} = {10}
type {0}Result = (
    _Result[Literal[True], Literal["accepted", "repaired"], {0}Output]
    | _Result[Literal[False], Literal["escalated"], {0}Output]
{2}    | _Result[Literal[False], Literal["rejected"], None]
)

if TYPE_CHECKING:

    class {0}Guard(gatelang.Guard):  # type: ignore[misc, unused-ignore]
        def check(self, text: str | bytes, {3}) -> {0}Result: ...{4}
        def check_value(self, value: object, {3}) -> {0}Result: ...{4}
        def check_many(self, texts: Iterable[str | bytes], {3}) -> list[{0}Result]: ...{4}
        def check_response(self, response: object, {3}, *, tool: str = "") -> {0}Result: ...{4}
        def call_failed(self, status: int, detail: str = "", {8}{3}) -> {0}Result: ...{4}
        def stream({4}
            self, {3}, *, tool: str = "", starts_in_reasoning: bool = False
        ) -> gatelang.Stream[{0}Result, {9}]: ...
        def prepare(self, {3}) -> gatelang.Given: ...{4}

else:
    {0}Guard = gatelang.Guard


{5}def {6}(rules: gatelang.Rules | gatelang.LiveRules) -> {0}Guard:
    return cast({0}Guard, rules.guard({7}))
)";

std::string format_python_set(const Definition& set) {
  std::string literals;
  bool has_fraction = false;
  for (const runtime::Value member : set.members) {
    // `Literal` takes no float.
    if (member.is_number() && !member.is(runtime::Kind::integer)) {
      has_fraction = true;
      continue;
    }
    if (!literals.empty()) literals += ", ";
    literals += member.is(runtime::Kind::boolean) ? (member.as_bool() ? "True" : "False")
                : member.is(runtime::Kind::null)  ? "None"
                                                  : format_json(member);
  }
  if (literals.empty()) return has_fraction ? "float | Decimal" : "Never";
  return fmt::format("Literal[{}]{}", literals, has_fraction ? " | float | Decimal" : "");
}

std::string format_python_type(const Module& module, const HostType& type) {
  std::vector<std::string> operands;
  for (const HostType& operand : type.operands) operands.push_back(format_python_type(module, operand));
  switch (type.kind) {
    case HostType::Kind::null: return "None";
    case HostType::Kind::boolean: return "bool";
    case HostType::Kind::integer: return "int";
    case HostType::Kind::number: return "float | Decimal";
    case HostType::Kind::string: return "str";
    case HostType::Kind::list: return fmt::format("list[{}]", operands[0]);
    case HostType::Kind::map: return fmt::format("dict[{}, {}]", operands[0], operands[1]);
    case HostType::Kind::union_type: return operands.empty() ? "Never" : join_alternatives(operands);
    case HostType::Kind::named: {
      const Definition& definition = module.definitions[type.definition_index];
      const bool is_inline = definition.kind == Definition::Kind::set && !definition.is_declared;
      return is_inline ? format_python_set(definition) : definition.name;
    }
    default: return "Any";
  }
}

std::string format_typed_dict(const Module& module, const Definition& record) {
  // A class would mangle a key that starts with `__`, and a capitalised key may shadow a type.
  const bool is_class = std::ranges::all_of(record.fields, [](const HostField& field) {
    return is_ascii_identifier(field.key) && field.key.front() >= 'a' && !is_keyword(field.key, python_keywords);
  });
  std::string body;
  for (const HostField& field : record.fields) {
    std::string type = format_python_type(module, field.type);
    // The functional syntax evaluates its types at once, so they are quoted as forward references.
    if (!is_class) type = quote_string(type);
    if (field.is_optional) type = fmt::format("NotRequired[{}]", type);
    body += format_hash_comment(field.doc, "    ");
    body += is_class ? fmt::format("    {}: {}\n", field.key, type)
                     : fmt::format("    {}: {},\n", quote_string(field.key), type);
  }
  if (!is_class) return fmt::format("{0} = TypedDict(\"{0}\", {{\n{1}}})\n", record.name, body);
  return fmt::format("class {}(TypedDict):\n{}", record.name, body.empty() ? "    pass\n" : body);
}

std::string format_python_guard(const Module& module, const HostGuard& guard, const std::string& accessor_name) {
  const std::string given_parameter = !guard.given_index
                                          ? "given: object = None"
                                          : fmt::format("given: {}Given | gatelang.Given | str | bytes{}", guard.prefix,
                                                        guard.requires_given ? "" : " | None = None");
  const std::string fallback = fmt::format("    | _Result[Literal[False], Literal[\"fallback\"], {}]\n",
                                           guard.has_null_fallback ? "None" : guard.prefix + "Output");
  return fmt::format(python_guard_template, guard.prefix, format_python_type(module, guard.output),
                     guard.has_fallback ? fallback : "", given_parameter, "  # type: ignore[override, unused-ignore]",
                     format_hash_comment(guard.doc), accessor_name, quote_string(guard.name),
                     guard.requires_given ? "*, " : "", guard.partial_name,
                     format_python_type(module, guard.partial_output));
}

}  // namespace

std::string write_python(const Module& module) {
  std::string source = format_hash_comment(describe_generated_file(module.file_name, "python"));
  source += python_imports;
  for (const Definition& definition : module.definitions) {
    const bool is_set = definition.kind == Definition::Kind::set;
    if (is_set && !definition.is_declared) continue;
    source += "\n\n" + format_hash_comment(definition.doc);
    source += definition.kind == Definition::Kind::record
                  ? format_typed_dict(module, definition)
                  : fmt::format("type {} = {}\n", definition.name,
                                is_set ? format_python_set(definition) : format_python_type(module, definition.target));
  }
  lang::UniqueNameGenerator accessor_names;
  for (const HostGuard& guard : module.guards)
    source += format_python_guard(module, guard,
                                  accessor_names.reserve_name("get_" + to_snake_case(guard.prefix) + "_guard"));
  return source;
}

}  // namespace gatelang::tooling::host_types
