#include "testing/stubs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <span>
#include <vector>

#include "emit/emitter.hpp"
#include "gatelang/errors.hpp"
#include "internal/host_functions.hpp"
#include "json/writer.hpp"
#include "vm/machine.hpp"

namespace gatelang::tooling {
namespace {

runtime::Value replace_absent(runtime::Value value) {
  return value.is(runtime::Kind::absent) ? runtime::Value::null() : value;
}

const lang::Expr& make_call(const lang::FunctionDeclaration& function, std::span<const runtime::Value> arguments,
                            lang::IrContext& ir) {
  std::vector<const lang::Expr*> operands;
  for (const runtime::Value argument : arguments) {
    operands.push_back(&ir.store(lang::Expr{.type = function.parameters[operands.size()]->type,
                                            .span = function.span,
                                            .constant_value = replace_absent(argument)}));
  }
  return ir.store(lang::Expr{.kind = lang::ExprKind::call_function,
                             .type = function.result_type,
                             .span = function.span,
                             .operands = ir.store_array(operands),
                             .function = &function});
}

}  // namespace

runtime::Value StubScope::call_function(const lang::FunctionDeclaration& function, runtime::CallContext& call) {
  if (is_running_stub_) throw Error(fmt::format("a stub cannot call the extern function `{}`", function.name));
  const auto stub = std::ranges::find(test_.stubs, &function, &lang::Stub::target);
  if (stub == test_.stubs.end()) return {};

  runtime::Program program;
  lang::Emitter emitter(program);
  lang::IrContext ir;
  const std::uint32_t procedure =
      emitter.emit_value_procedure(make_call(*stub->replacement, call.arguments, ir), nullptr, {});
  runtime::Machine machine;
  machine.environment = {
      .program = &program, .arena = &call.arena, .limits = &limits_, .budget = call.budget, .today = call.clock};
  is_running_stub_ = true;
  const std::optional<runtime::Value> result = machine.run(procedure, {});
  is_running_stub_ = false;
  call.budget = machine.environment.budget;
  if (!result) throw Error(fmt::format("the stub of `{}` failed: {}", function.name, machine.get_failure_message()));
  // The result can point into `program`, so it is copied as a host's result is.
  Datum::Json json;
  runtime::write_json(json.text, replace_absent(*result));
  return to_value(Datum(std::move(json)), call.arena);
}

}  // namespace gatelang::tooling
