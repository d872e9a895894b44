// `fn`, `extern fn`, and the stubs of tests.

#include <fmt/format.h>

#include <algorithm>

#include "check/checker.hpp"
#include "ir/type_queries.hpp"

namespace gatelang::lang {
namespace {

/// Returns the first part of the type `node` that validates or repairs a value, such as a modifier, or null.
const Node* find_validation(const Node& node) {
  using enum NodeKind;
  constexpr NodeKind shapes[] = {name,      string,   number,      question, union_type,
                                 list_type, map_type, record_type, field,    error};
  if (!std::ranges::contains(shapes, node.kind)) return &node;
  if (node.is(error)) return nullptr;
  for (const Node* child : node.children) {
    if (const Node* validation = find_validation(*child)) return validation;
  }
  return nullptr;
}

}  // namespace

const Type& Checker::check_signature_type(const Node& node) {
  const Node* validation = find_validation(node);
  if (validation == nullptr) return check_type(node);
  diagnostics_.add(get_span(*validation),
                   fmt::format("a signature cannot contain {}, because a call does not validate values",
                               quote_code(get_span(*validation).summarize())),
                   "write a plain type, and put the constraint on a field or in a rule");
  return get_primitive_type(TypeKind::unknown);
}

void Checker::add_parameter(FunctionDeclaration& function, const Node& name, const Type& type) {
  constexpr std::size_t max_parameters = 255;
  if (function.parameters.size() == max_parameters)
    diagnostics_.add(get_span(name), fmt::format("a function can have at most {} parameters", max_parameters));
  if (function.parameters.size() < max_parameters &&
      std::ranges::contains(function.parameters, name.text, &Variable::name))
    diagnostics_.add(get_span(name), fmt::format("the parameter {} is declared twice", quote_code(name.text)));
  function.parameters.push_back(&ir_.make_variable(name.text, type, get_span(name)));
}

void Checker::check_function(Symbol& symbol) {
  const Node& node = *symbol.syntax;
  const bool is_extern = node.is(NodeKind::extern_function);
  FunctionDeclaration& function = ir_.store(FunctionDeclaration());
  function.name = symbol.name;
  function.span = symbol.span;
  for (const Node* child : node.children) {
    if (child->is(NodeKind::parameter)) add_parameter(function, (*child)[0], check_signature_type((*child)[1]));
  }
  function.result_type = &check_signature_type(node[function.parameters.size() + 1]);
  // A rule of a type in the signature has called the function, and `resolve_function` has completed it.
  if (symbol.function != nullptr) return;
  symbol.function = &function;
  symbol.type = function.result_type;
  if (is_special_form(function.name) ||
      (!is_extern && std::ranges::contains(options_.functions.host, function.name, &runtime::Builtin::name))) {
    diagnostics_.add(function.span,
                     fmt::format("{} is already a {} function", quote_code(function.name),
                                 is_special_form(function.name) ? "built-in" : "host"),
                     "choose another name");
  }
  if (is_extern) return link_extern_function(function, get_span(node));
  function_stack_.push_back(&function);
  expressions_.check_function_body(function, node.last());
  function_stack_.pop_back();
}

void Checker::link_extern_function(FunctionDeclaration& function, Span declaration) {
  const std::span<const runtime::Builtin> host_functions = options_.functions.host;
  const auto registered = std::ranges::find(host_functions, function.name, &runtime::Builtin::name);
  const runtime::Builtin* host = registered == host_functions.end() ? nullptr : &*registered;
  const auto implementation = options_.link_extern(function, host);
  function.is_constant = false;
  function.has_error = !implementation;
  if (!implementation) return diagnostics_.add(function.span, implementation.error());
  const auto argument_count = static_cast<std::uint8_t>(function.parameters.size());
  const std::string_view usage =
      declaration.source->text().substr(function.span.begin, declaration.end - function.span.begin);
  function.builtin = &ir_.store(runtime::Builtin{function.name,
                                                 {runtime::accepts::any},
                                                 argument_count,
                                                 argument_count,
                                                 runtime::ReturnType::any,
                                                 *implementation,
                                                 usage,
                                                 "A host function.",
                                                 &ir_.store(ExternFunction{&function, host})});
}

const FunctionDeclaration* Checker::find_function(Span name) { return find_function_by_name(name.text(), name); }

const FunctionDeclaration* Checker::find_function_by_name(std::string_view name, Span use) {
  for (const auto* symbols : {&functions_.user, &functions_.standard}) {
    const auto entry = symbols->find(name);
    if (entry == symbols->end() || (symbols == &functions_.user && use.source->is_standard())) continue;
    const FunctionDeclaration* function = resolve_function(*entry->second, use);
    record_reference({use, entry->second->span, entry->second->type});
    if (function != nullptr) return function;
    FunctionDeclaration& invalid = ir_.store(FunctionDeclaration());
    invalid.name = entry->second->name;
    invalid.span = entry->second->span;
    invalid.result_type = &get_primitive_type(TypeKind::unknown);
    invalid.has_error = true;
    return &invalid;
  }
  return nullptr;
}

const FunctionDeclaration* Checker::resolve_function(Symbol& symbol, Span use) {
  // The signature is being checked, and one of its types has a rule that calls the function, which is not recursion.
  if (symbol.state == Symbol::ResolutionState::resolving && symbol.function == nullptr)
    symbol.state = Symbol::ResolutionState::unresolved;
  resolve_symbol(symbol);
  const auto caller = std::ranges::find(function_stack_, symbol.function);
  if (caller == function_stack_.end()) return symbol.function;
  std::string cycle;
  for (const FunctionDeclaration* function : std::span(caller, function_stack_.end()))
    cycle += quote_code(function->name) + " -> ";
  diagnostics_.add(use, fmt::format("a function cannot be recursive: {}{}", cycle, quote_code(symbol.name)),
                   "iterate with `map`, `filter` or `sum`");
  return nullptr;
}

void Checker::check_stub(TestDeclaration& test, const Node& node) {
  const Span name = get_span(node[0]);
  const FunctionDeclaration* target = find_function(name);
  if (target != nullptr && target->has_error) return;
  if (target == nullptr || target->builtin == nullptr) {
    NameSuggester suggester(name.text());
    if (target == nullptr) suggest_symbols(functions_, suggester);
    return diagnostics_.add(
        name, fmt::format("only an `extern fn` can be stubbed, and {} is not one", quote_code(name.text())),
        suggester.format_hint());
  }
  if (std::ranges::contains(test.stubs, target, &Stub::target))
    return diagnostics_.add(name, fmt::format("this test stubs {} twice", quote_code(name.text())));
  const std::size_t parameter_count = node.children.size() - 2;
  if (parameter_count != target->parameters.size()) {
    return diagnostics_.add(name, fmt::format("the stub has {} parameter{}, but the declaration is {}", parameter_count,
                                              parameter_count == 1 ? "" : "s", quote_code(target->builtin->usage)));
  }
  FunctionDeclaration& replacement = ir_.store(FunctionDeclaration());
  replacement.name = target->name;
  replacement.span = name;
  replacement.result_type = target->result_type;
  for (std::size_t index = 0; index < parameter_count; ++index)
    add_parameter(replacement, node[index + 1][0], *target->parameters[index]->type);
  const TopLevelScope top_level(*this, expressions_.source);
  expressions_.check_function_body(replacement, node.last());
  if (replacement.reads_given)
    diagnostics_.add(get_span(node.last()), "a stub cannot read given data", "use its parameters and constants");
  test.stubs.push_back({target, &replacement});
}

}  // namespace gatelang::lang
