#include "internal/extern_functions.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "formula/formula.hpp"
#include "gatelang/errors.hpp"
#include "internal/host_functions.hpp"
#include "ir/type_queries.hpp"

namespace gatelang {
namespace {

using lang::TypeKind;
using runtime::Kind;

thread_local ExternOverride* active_override = nullptr;

/// Whether `value` has the structure of `declared`. Modifiers and rules are not checked.
bool has_shape(runtime::Value value, const lang::Type& declared, runtime::Budget& budget) {
  budget.charge(1);
  const lang::Type& type = lang::resolve_type(declared);
  switch (type.kind) {
    case TypeKind::union_type:
      return std::ranges::any_of(type.alternatives,
                                 [&](const lang::Type* item) { return has_shape(value, *item, budget); });
    case TypeKind::list:
      return value.is(Kind::list) && std::ranges::all_of(value.items(), [&](runtime::Value item) {
               return has_shape(item, *type.element->type, budget);
             });
    case TypeKind::map:
      return value.is(Kind::object) && std::ranges::all_of(value.members(), [&](const auto& member) {
               return member.value.is(Kind::absent) || (has_shape(member.key, *type.key, budget) &&
                                                        has_shape(member.value, *type.element->type, budget));
             });
    case TypeKind::record:
      return value.is(Kind::object) && std::ranges::all_of(type.record->fields, [&](const lang::Field& field) {
               budget.charge(value.size());
               const auto member = std::ranges::find(value.members(), field.key.text(),
                                                     [](const auto& item) { return item.key.text(); });
               const bool is_absent = member == value.members().end() || member->value.is(Kind::absent);
               return field.is_hidden || (is_absent ? field.optional || field.computed != nullptr
                                                    : has_shape(member->value, *field.type, budget));
             });
    default: return lang::is_instance(value.is(Kind::absent) ? runtime::Value::null() : value, type);
  }
}

runtime::Value invoke_extern_function(runtime::CallContext& call) {
  const auto& [function, host] = *static_cast<const lang::ExternFunction*>(call.context);
  for (std::size_t index = 0; index < call.arguments.size(); ++index) {
    const lang::Variable& parameter = *function->parameters[index];
    if (has_shape(call.arguments[index], *parameter.type, call.budget)) continue;
    return call.fail(call.arena.copy_text(
        fmt::format("the argument `{}` must be {}", parameter.name, lang::describe_shape(*parameter.type))));
  }
  runtime::Value result =
      active_override != nullptr ? active_override->call_function(*function, call) : runtime::Value();
  if (result.is(Kind::absent)) {
    if (host == nullptr) {
      throw UnregisteredFunctionError(
          fmt::format("{}:{}: the extern function `{}` was called, but only a host can implement it; in a test, write "
                      "`stub {}(…) = …`",
                      function->span.source->name(), function->span.line(), function->name, function->name));
    }
    call.context = host->context;
    result = host->function(call);
  }
  if (result.is(Kind::absent) || has_shape(result, *function->result_type, call.budget)) return result;
  throw runtime::LimitExceeded(
      runtime::LimitKind::host_function,
      fmt::format("host function `{}` returned a value of another type, but its `extern fn` declares {}",
                  function->name, lang::describe_type(*function->result_type)));
}

/// Whether every value of `source` is a value of `target`, as far as their scalar kinds show.
bool is_scalar_subtype(const lang::Type& source, const lang::Type& target) {
  return std::ranges::all_of(lang::flatten_union(source), [&](const lang::Type* leaf) {
    return std::ranges::any_of(lang::flatten_union(target), [&](const lang::Type* accepted) {
      if (accepted->is_dynamic() || leaf->is(TypeKind::unknown)) return true;
      if (leaf->is(TypeKind::set))
        return std::ranges::all_of(leaf->members,
                                   [&](runtime::Value member) { return lang::is_instance(member, *accepted); });
      if (accepted->is(TypeKind::integer) || accepted->is(TypeKind::date)) return leaf->kind == accepted->kind;
      return (lang::get_kind_mask(*leaf) & ~lang::get_kind_mask(*accepted)) == 0;
    });
  });
}

/// Returns the difference between the signatures of `function` and `registered`, or an empty string.
std::string find_signature_mismatch(const lang::FunctionDeclaration& function, const Function& registered) {
  if (registered.parameters.size() != function.parameters.size())
    return fmt::format("the parameter count is {} here, but {} in the host", function.parameters.size(),
                       registered.parameters.size());
  for (std::size_t index = 0; index < function.parameters.size(); ++index) {
    const lang::Variable& parameter = *function.parameters[index];
    if (is_scalar_subtype(*parameter.type, parse_type_name(registered.parameters[index]))) continue;
    return fmt::format("the parameter `{}` is {} here, but `{}` in the host", parameter.name,
                       lang::describe_type(*parameter.type), registered.parameters[index]);
  }
  const lang::Type& returned = parse_type_name(registered.returns);
  if (returned.is_dynamic() || is_scalar_subtype(returned, *function.result_type)) return {};
  return fmt::format("the result is {} here, but `{}` in the host", lang::describe_type(*function.result_type),
                     registered.returns);
}

}  // namespace

ExternOverride::ExternOverride() : previous_(std::exchange(active_override, this)) {}
ExternOverride::~ExternOverride() { active_override = previous_; }

decltype(lang::CompileOptions::link_extern) make_extern_linker(const Options& options) {
  return [allows_unregistered = options.allow_unregistered_functions](
             const lang::FunctionDeclaration& function,
             const runtime::Builtin* host) -> std::expected<decltype(runtime::Builtin::function), std::string> {
    const Function* registered = host != nullptr ? find_host_declaration(*host) : nullptr;
    std::string error = find_host_function_error(function.name, function.parameters.size());
    if (!error.empty()) return std::unexpected(fmt::format("no host can register `{}`: {}", function.name, error));
    if (registered == nullptr && (host != nullptr || !allows_unregistered)) {
      return std::unexpected(fmt::format(
          "the host has not registered the extern function `{}`; pass it in the `functions` option", function.name));
    }
    if (registered != nullptr) error = find_signature_mismatch(function, *registered);
    if (!error.empty())
      return std::unexpected(fmt::format("`{}` does not match the host function: {}", function.name, error));
    return invoke_extern_function;
  };
}

}  // namespace gatelang
