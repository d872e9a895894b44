#include "internal/host_functions.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <deque>

#include "builtins/library.hpp"
#include "formula/formula.hpp"
#include "gatelang/errors.hpp"
#include "internal/handles.hpp"
#include "internal/host_call_cache.hpp"
#include "ir/type_queries.hpp"
#include "json/value_formatting.hpp"
#include "text/utf8.hpp"

namespace gatelang {
namespace {

using lang::TypeKind;
using runtime::Builtin;
using runtime::ReturnType;

constexpr std::string_view duplicate_name_error = "a function with that name already exists";

/// Standard functions that hosts commonly implement themselves. A host function of such a name takes priority.
constexpr std::string_view replaceable_functions[] = {
    "capture", "find_all", "is_within_directory", "pad_start", "parse_date", "parse_number", "to_fixed"};

struct HostFunction {
  Function declaration;
  std::vector<const lang::Type*> parameter_types;
  const lang::Type* return_type;
  std::string usage;
};

struct HostFunctionTable {
  std::deque<HostFunction> functions;
  std::vector<Builtin> builtins;
};

runtime::Value invoke_host_function(runtime::CallContext& call) {
  constexpr std::uint64_t steps_per_call = 32;
  const auto& function = *static_cast<const HostFunction*>(call.context);
  call.budget.charge(steps_per_call);
  std::array<Value, Builtin().parameters.size()> arguments;
  for (std::size_t index = 0; index < call.arguments.size(); ++index) {
    if (!lang::is_instance(call.arguments[index], *function.parameter_types[index]))
      return call.fail("an argument has the wrong type");
    arguments[index] = HandleAccess::wrap(call.arguments[index]);
  }
  const auto make_error = [&](std::string_view reason) {
    return runtime::LimitExceeded(
        runtime::LimitKind::host_function,
        fmt::format("host function `{}` {}", function.declaration.name, runtime::escape_for_display(reason)));
  };
  std::optional<Datum> returned;
  try {
    returned = HostCallCache::call_function(function.declaration, std::span(arguments).first(call.arguments.size()));
  } catch (const std::exception& error) {
    throw make_error(fmt::format("failed: {}", error.what()));
  }
  const runtime::Value result = to_value(*returned, call.arena);
  if (!lang::is_instance(result, *function.return_type))
    throw make_error(fmt::format("returned a value of another type, but its declared return type is {}",
                                 function.declaration.returns));
  return result;
}

ReturnType get_return_type(const lang::Type& type) {
  switch (type.kind) {
    case TypeKind::boolean: return ReturnType::boolean;
    case TypeKind::integer: return ReturnType::integer;
    case TypeKind::number: return ReturnType::number;
    case TypeKind::string: return ReturnType::text;
    case TypeKind::date: return ReturnType::date;
    default: return ReturnType::any;
  }
}

Builtin make_host_builtin(const Function& declaration, HostFunctionTable& table) {
  const std::string& name = declaration.name;
  Builtin builtin{};
  if (!declaration.call) throw Error(fmt::format("host function `{}`: `call` is empty", name));
  HostFunction& function =
      table.functions.emplace_back(HostFunction{declaration, {}, &parse_type_name(declaration.returns), name + "("});
  for (const std::string& type_name : declaration.parameters) {
    builtin.parameters[function.parameter_types.size()] = lang::get_parameter_mask(parse_type_name(type_name));
    function.usage += (function.parameter_types.empty() ? "" : ", ") + type_name;
    function.parameter_types.push_back(&parse_type_name(type_name));
  }
  function.usage += ')';
  builtin.name = function.declaration.name;
  builtin.min_arguments = builtin.max_arguments = static_cast<std::uint8_t>(function.parameter_types.size());
  builtin.return_type = get_return_type(*function.return_type);
  builtin.function = invoke_host_function;
  builtin.usage = function.usage;
  builtin.summary = "A host function.";
  builtin.context = &function;
  return builtin;
}

[[gnu::noinline]] runtime::Value convert_double_slow_path(double real, runtime::Arena& arena) {
  if (!std::isfinite(real)) return {};
  constexpr std::size_t capacity = 32;
  char* digits = arena.allocate_array<char>(capacity);
  return runtime::parse_number({digits, std::to_chars(digits, digits + capacity, real).ptr});
}

/// Not inlined, so that the conversion of a number needs no large stack frame.
[[gnu::noinline]] runtime::Value convert_string_or_json(const Datum::Content& content, runtime::Arena& arena) {
  if (const auto* text = std::get_if<std::string>(&content)) {
    const bool valid = text->size() <= UINT32_MAX && runtime::find_invalid_utf8(*text) == std::string_view::npos;
    return valid ? runtime::Value::string(arena.copy_text(*text)) : runtime::Value();
  }
  const auto* json = std::get_if<Datum::Json>(&content);
  if (json == nullptr) return runtime::Value::null();
  const runtime::ParseResult parsed = parse_json_copy(json->text, arena);
  return parsed ? parsed->value : runtime::Value();
}

}  // namespace

std::string find_host_function_error(std::string_view name, std::size_t parameter_count) {
  if (name.empty() || name.find_first_not_of("abcdefghijklmnopqrstuvwxyz_0123456789") != name.npos || name[0] <= '9')
    return "`name` must match [a-z_][a-z0-9_]*";
  const bool is_standard = lang::FunctionRegistry{stdlib::get_builtins()}.find(name) != nullptr;
  if ((is_standard && !std::ranges::contains(replaceable_functions, name)) || lang::is_special_form(name))
    return std::string(duplicate_name_error);
  if (parameter_count <= Builtin::max_parameters) return {};
  return fmt::format("`parameters` has {} entries; the maximum is {}", parameter_count, Builtin::max_parameters);
}

const Function* find_host_declaration(const Builtin& builtin) {
  return builtin.function == invoke_host_function ? &static_cast<const HostFunction*>(builtin.context)->declaration
                                                  : nullptr;
}

const lang::Type& parse_type_name(std::string_view type_name) {
  const lang::Type* type =
      type_name == "any" ? &lang::get_primitive_type(TypeKind::any) : lang::find_input_type(type_name);
  if (type == nullptr)
    throw Error(fmt::format("unknown type {}; the types are number, int, string, text, bool, date, datetime and any",
                            lang::quote_code(type_name)));
  return *type;
}

lang::FunctionRegistry make_function_registry(std::span<const Function> host_functions,
                                              std::span<const Builtin> extra_builtins) {
  lang::FunctionRegistry functions{stdlib::get_builtins()};
  if (host_functions.empty() && extra_builtins.empty()) return functions;
  auto table = std::make_shared<HostFunctionTable>();
  table->builtins.assign(extra_builtins.begin(), extra_builtins.end());
  for (const Function& declaration : host_functions) {
    std::string error = find_host_function_error(declaration.name, declaration.parameters.size());
    if (std::ranges::contains(table->builtins, declaration.name, &Builtin::name)) error = duplicate_name_error;
    if (!error.empty()) throw Error(fmt::format("host function {}: {}", lang::quote_code(declaration.name), error));
    table->builtins.push_back(make_host_builtin(declaration, *table));
  }
  std::ranges::sort(table->builtins, {}, &Builtin::name);
  functions.host = table->builtins;
  functions.host_owner = std::move(table);
  return functions;
}

runtime::Value convert_datum(const Datum& datum, runtime::Arena& arena) {
  const Datum::Content& content = datum.content();
  if (const auto* real = std::get_if<double>(&content)) return convert_double_slow_path(*real, arena);
  return convert_string_or_json(content, arena);
}

}  // namespace gatelang
