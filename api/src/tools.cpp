#include "gatelang/tools.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <ranges>
#include <tuple>

#include "gatelang/errors.hpp"
#include "internal/handles.hpp"
#include "internal/tool_checks.hpp"
#include "internal/tool_given.hpp"
#include "internal/tool_set.hpp"
#include "json/stream_writer.hpp"
#include "providers/lost_call.hpp"
#include "results/failure_code.hpp"
#include "source/diagnostics.hpp"

namespace gatelang {
namespace {

using Tool = Tools::Data::Tool;

/// Returns a rejection that is attributed to `tool_name`, or to the whole response if that is empty.
Result make_rejection(const Tools::Data& tools, runtime::CallFailure failure, std::string_view tool_name = {}) {
  CheckSession session(tools.get_response_guard());
  failure.message = session.arena().copy_text(failure.message);
  session.begin(Given(), 0).reject_call(failure);
  if (!tool_name.empty()) session.check_result().guard = session.arena().copy_text(tool_name);
  return session.finish();
}

Result reject_unknown_tool(const Tools::Data& tools, std::string_view name) {
  constexpr std::size_t max_listed_names = 10;
  lang::NameSuggester suggester(name);
  for (const Tool& tool : tools.tools) suggester.add_candidate(tool.qualified_name);
  std::string known_names;
  for (const Tool& tool : tools.tools | std::views::take(max_listed_names)) {
    known_names += (known_names.empty() ? "the tools are " : ", ") + lang::quote_code(tool.qualified_name);
  }
  if (tools.tools.size() > max_listed_names) known_names += " and more";
  const std::string message =
      fmt::format("there is no tool {}; {}", lang::quote_code(name), suggester.format_hint(known_names));
  return make_rejection(tools, {.gate = Gate::schema, .code = runtime::FailureCode::unknown_tool, .message = message});
}

std::string describe_unusable_tool(const Tool& tool, std::string_view reason) {
  return fmt::format("the tool {} has an unusable definition: {}", lang::quote_code(tool.qualified_name), reason);
}

Result reject_unusable_tool(const Tools::Data& tools, const Tool& tool) {
  const std::string message = describe_unusable_tool(tool, tools.compile_tool(tool).error());
  return make_rejection(tools, {.gate = Gate::schema, .code = runtime::FailureCode::bad_definition, .message = message},
                        tool.qualified_name);
}

/// `arguments` is JSON text, or a custom tool's free text.
Result check_schema(const Tools::Data& tools, const Tool& tool, std::string_view arguments, bool stopped_normally) {
  const Tools::Data::CompiledTool& guard = tools.compile_tool(tool);
  if (!guard) return reject_unusable_tool(tools, tool);
  std::string quoted_text;
  if (tool.definition.is_custom) {
    runtime::write_json_string(quoted_text, arguments);
    arguments = quoted_text;
  }
  CheckSession session(*guard);
  // Some providers send no text at all for a call with no arguments.
  session.begin(Given(), arguments.size()).check_text(arguments.empty() ? "{}" : arguments, stopped_normally);
  session.arena().set_limit(runtime::Arena::unlimited);
  runtime::CheckResult& check_result = session.check_result();
  check_result.guard = session.arena().copy_text(tool.qualified_name);
  if (arguments.empty() && check_result.ok()) {
    check_result.outcome = Outcome::repaired;
    check_result.findings.push_back({.gate = Gate::parse,
                                     .action = Action::salvaged,
                                     .code = runtime::FailureCode::empty,
                                     .message = "empty arguments were read as {}"});
  }
  return session.finish();
}

/// Turns `result`, which is ok, into the rejection of a call whose guard cannot read the response's earlier calls.
void reject_for_earlier_calls(Result& result, const GivenError& error) {
  Result::Data& data = *HandleAccess::get_data(result);
  runtime::CheckResult& check_result = data.check_result;
  const std::string message =
      fmt::format("an earlier call in this response does not fit the type of `earlier_calls`: {}", error.what());
  check_result.outcome = Outcome::rejected;
  check_result.gate = Gate::rule;
  check_result.code = earlier_calls_key;
  check_result.retry = true;
  check_result.value = runtime::Value::null();
  check_result.findings.push_back(
      {.gate = check_result.gate, .code = check_result.code, .message = data.arena.copy_text(message)});
}

/// Checks the calls of one response in order, each with its tool's schema and then its policy.
class CallChecker {
 public:
  /// Throws GivenError if `given` is invalid for any guard, so that the error does not depend on the model's calls.
  CallChecker(const Tools::Data& tools, const Given& given) : tools_(tools), history_(given) {
    for (const ToolPolicy& policy : tools.policies) {
      std::ignore = policy.get_declared_guard().prepare(make_given(policy));
      records_calls_ = records_calls_ || policy.reads_earlier_calls();
    }
  }

  Result check_arguments(const Tool& tool, std::string_view arguments, bool stopped_normally) {
    Result result = check_schema(tools_, tool, arguments, stopped_normally);
    if (tool.policy == nullptr) return result;
    const Given* given = nullptr;
    try {
      if (result.ok()) given = &prepare_given(*tool.policy);
    } catch (const GivenError& error) {
      // The constructor has validated the host's data, so the cause is a call that the model made.
      if (history_.get_call_count() == 0) throw;
      reject_for_earlier_calls(result, error);
    }
    tool.policy->adopt_schema_result(result, arguments);
    if (given == nullptr) return result;
    return tool.policy->check_arguments(std::move(result), *given, arguments.size());
  }

  void record_call(const Tool& tool, const Result& result) {
    if (!records_calls_ || !HandleAccess::get_data(result)->check_result.is_valid()) return;
    history_.append_call(tool.qualified_name, result.value());
    std::erase_if(prepared_givens_, [](const auto& entry) { return entry.first->reads_earlier_calls(); });
  }

 private:
  Given make_given(const ToolPolicy& policy) const {
    return policy.reads_earlier_calls() ? history_.make_given(policy.get_declared_guard()) : history_.get_host_given();
  }

  const Given& prepare_given(const ToolPolicy& policy) {
    if (const auto entry = prepared_givens_.find(&policy); entry != prepared_givens_.end()) return entry->second;
    return prepared_givens_.emplace(&policy, policy.get_argument_guard().prepare(make_given(policy))).first->second;
  }

  const Tools::Data& tools_;
  CallHistory history_;
  bool records_calls_ = false;
  std::map<const ToolPolicy*, Given> prepared_givens_;
};

/// `tool` is the tool that `call` names, or null.
Result check_call(const Tools::Data& tools, const Tool* tool, const runtime::ToolCall& call, CallChecker& checker) {
  if (std::optional<Result> rejection = reject_unmatched_call(tools, tool, call)) return std::move(*rejection);
  if (call.arguments.is(runtime::Kind::string)) return checker.check_arguments(*tool, call.arguments.text(), true);
  std::string json;
  runtime::write_json(json, call.arguments);
  return checker.check_arguments(*tool, json, true);
}

}  // namespace

std::optional<Result> reject_unmatched_call(const Tools::Data& tools, const Tool* tool, const runtime::ToolCall& call) {
  if (tool == nullptr) return reject_unknown_tool(tools, qualify_tool_name(call.name_space, call.name));
  if (tool->definition.is_custom != (call.kind == runtime::ToolCallKind::custom)) {
    const std::string message = fmt::format("the tool {} takes {}", lang::quote_code(tool->qualified_name),
                                            tool->definition.is_custom ? "free text, but the call has JSON arguments"
                                                                       : "JSON arguments, but the call has free text");
    return make_rejection(tools,
                          {.gate = Gate::schema, .code = runtime::FailureCode::unknown_tool, .message = message});
  }
  return std::nullopt;
}

std::optional<Result> reject_uncheckable_call(const Tools::Data& tools, const Tool* tool,
                                              const runtime::ToolCall& call) {
  if (std::optional<Result> rejection = reject_unmatched_call(tools, tool, call)) return rejection;
  return tools.compile_tool(*tool) ? std::nullopt : std::optional(reject_unusable_tool(tools, *tool));
}

Result reject_excess_calls(const Tools::Data& tools, std::size_t call_count) {
  const std::string message =
      fmt::format("the response has {} tool calls, and the limit is {}", call_count, max_tool_calls);
  return make_rejection(tools, {.gate = Gate::limit, .code = runtime::FailureCode::size, .message = message});
}

void validate_tool_given(const Tools::Data& tools, const Given& given) { std::ignore = CallChecker(tools, given); }

Tools Tools::compile(std::string_view definitions, const ToolOptions& options) {
  return Tools(std::make_shared<Data>(definitions, options));
}

std::vector<std::string_view> Tools::names() const {
  return data_->tools | std::views::transform(&Tool::qualified_name) | std::ranges::to<std::vector<std::string_view>>();
}

std::optional<std::string> Tools::definition_error(std::string_view name) const {
  const Tool* tool = data_->find_tool(name);
  if (tool == nullptr) return fmt::format("there is no tool {}", lang::quote_code(name));
  const Data::CompiledTool& guard = data_->compile_tool(*tool);
  return guard ? std::nullopt : std::optional(describe_unusable_tool(*tool, guard.error()));
}

Result Tools::check(std::string_view name, std::string_view arguments, const Given& given) const {
  CallChecker checker(*data_, given);
  const Tool* tool = data_->find_tool(name);
  return tool == nullptr ? reject_unknown_tool(*data_, name) : checker.check_arguments(*tool, arguments, false);
}

ToolCalls Tools::check_response(std::string_view json, const Given& given) const {
  return check_tool_response(*this, json, given, {});
}

ToolCalls check_tool_response(const Tools& tools, std::string_view json, const Given& given,
                              const ToolResultHook& hook) {
  const Tools::Data& data = *HandleAccess::get_data(tools);
  CallChecker checker(data, given);
  const Limits& limits = data.options.limits;
  // A guard reports an unreadable or failed response, with its model and usage.
  const auto report_failure = [&] { return ToolCalls{data.get_response_guard().check_response(json), {}}; };
  if (json.size() > std::min<std::size_t>(limits.answer_bytes, UINT32_MAX)) return report_failure();
  runtime::Arena arena;
  const runtime::ParseResult parsed = parse_json_copy(json, arena, limits.answer_depth + tool_envelope_depth);
  if (!parsed) return report_failure();
  runtime::Response response = runtime::read_response(parsed->value, arena);
  if (response.failure) return report_failure();
  const auto is_declared = [&](std::string_view name) { return data.find_tool(name) != nullptr; };
  if (runtime::detect_lost_call(response, is_declared, arena)) return {make_rejection(data, *response.failure), {}};
  if (response.tool_calls.size() > max_tool_calls) return {reject_excess_calls(data, response.tool_calls.size()), {}};

  ToolCalls checked;
  for (const runtime::ToolCall& call : response.tool_calls) {
    const Tool* tool = data.find_tool(call.name_space, call.name);
    Result result = check_call(data, tool, call, checker);
    if (tool != nullptr) {
      if (hook) hook(tool->qualified_name, result);
      checker.record_call(*tool, result);
    }
    checked.calls.push_back(
        {std::string(call.id), std::string(call.name), std::move(result), std::string(call.name_space)});
  }
  return checked;
}

bool ToolCalls::ok() const {
  return !failure && std::ranges::all_of(calls, [](const ToolCall& call) { return call.result.ok(); });
}

std::string ToolCalls::json() const {
  const auto write_call = [](runtime::JsonWriter& writer, const ToolCall& call) {
    writer.write_member("id", call.id).write_member("name", call.name);
    if (!call.name_space.empty()) writer.write_member("namespace", call.name_space);
    writer.write_key("result").write_raw(call.result.json());
  };
  std::string out;
  runtime::JsonWriter writer(out);
  writer.begin_object().write_member("ok", ok()).write_key("failure").write_raw(failure ? failure->json() : "null");
  writer.write_objects("calls", calls, write_call).end_object();
  return out;
}

}  // namespace gatelang
