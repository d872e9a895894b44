#include "internal/tool_set.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <tuple>

#include "gatelang/errors.hpp"
#include "internal/compiled_rules.hpp"

namespace gatelang {
namespace {

runtime::Value parse_definitions(std::string_view json, const Limits& limits, runtime::Arena& arena) {
  if (json.size() > std::min<std::size_t>(limits.rule_file_bytes, UINT32_MAX)) {
    throw Error(fmt::format("the tool definitions have {} bytes, and limits.rule_file_bytes is {}", json.size(),
                            limits.rule_file_bytes));
  }
  const runtime::ParseResult parsed = parse_json_copy(json, arena, limits.rule_file_depth + tool_envelope_depth);
  if (parsed) return parsed->value;
  throw Error(fmt::format("the tool definitions are not valid JSON at byte {}: {}", parsed.error().offset,
                          parsed.error().reason));
}

Tools::Data::CompiledTool compile_definition(const lang::ToolDefinition& definition, const ToolOptions& tool_options) {
  if (!definition.schema) return std::unexpected(definition.schema.error());
  Options options;
  options.limits = tool_options.limits;
  options.schemas = tool_options.schemas;
  try {
    return compile_tool_guard(HandleAccess::wrap(*definition.schema).json(), options, tool_options.exact,
                              tool_options.junk);
  } catch (const RuleError& error) {
    return std::unexpected(error.diagnostics().front().message);
  }
}

}  // namespace

std::string qualify_tool_name(std::string_view name_space, std::string_view name) {
  return name_space.empty() ? std::string(name) : fmt::format("{}.{}", name_space, name);
}

Tools::Data::Data(std::string_view definitions, const ToolOptions& tool_options) : options(tool_options) {
  try {
    const runtime::Value parsed = parse_definitions(definitions, options.limits, arena_);
    for (lang::ToolDefinition& definition : lang::read_tool_definitions(parsed, arena_))
      add_tool(std::move(definition));
  } catch (const lang::ToolDefinitionError& error) {
    throw Error(fmt::format("bad tool definition at {}", error.what()));
  }
  if (tools.empty()) throw Error("the tool definitions have no function");
  if (options.rules) attach_policies(*options.rules);
  if (!options.schemas.resolve) return;
  // The host's resolver may not outlive this call, so the schemas that need it are compiled now.
  for (const Tool& tool : tools) {
    if (tool.definition.schema && lang::has_external_reference(*tool.definition.schema)) compile_tool(tool);
  }
  options.schemas.resolve = nullptr;
}

void Tools::Data::add_tool(lang::ToolDefinition definition) {
  std::string name = qualify_tool_name(definition.name_space, definition.name);
  Tool& tool = tools.emplace_back(std::move(definition), std::move(name));
  if (const auto [entry, is_new] = tools_by_name_.emplace(tool.qualified_name, &tool); !is_new) {
    entry->second->definition.schema = std::unexpected("another tool has the same name");
    tools.pop_back();
  }
}

void Tools::Data::attach_policies(const Rules& rules) {
  std::multimap<std::string, Tool*, std::less<>> tools_by_guard_name;
  for (Tool& tool : tools) tools_by_guard_name.emplace(make_policy_guard_name(tool.qualified_name), &tool);
  // `Rules::guard` throws if the file has no guard.
  std::ignore = rules.guard();
  lang::DiagnosticSink diagnostics;
  for (const std::string_view guard_name : rules.guard_names()) {
    const ToolPolicy& policy = policies.emplace_back(rules, guard_name, options.exact);
    const auto [first, last] = tools_by_guard_name.equal_range(guard_name);
    for (Tool* tool : std::ranges::subrange(first, last) | std::views::values) {
      tool->policy = &policy;
      if (const CompiledTool& schema_guard = compile_tool(*tool))
        policy.validate_against_tool(tool->qualified_name, *schema_guard, tool->definition.is_custom, diagnostics);
    }
    if (first != last) continue;
    lang::NameSuggester suggester(guard_name);
    for (const std::string& candidate : tools_by_guard_name | std::views::keys) suggester.add_candidate(candidate);
    diagnostics.add(HandleAccess::get_data(policy.get_declared_guard())->declaration->span,
                    fmt::format("the guard {} names no tool", lang::quote_code(guard_name)),
                    suggester.format_hint("each guard of a policy must be named after one of the tools"));
  }
  if (!diagnostics.empty()) throw RuleError(diagnostics.to_diagnostics());
}

const Tools::Data::Tool* Tools::Data::find_tool(std::string_view qualified_name) const {
  const auto entry = tools_by_name_.find(qualified_name);
  return entry == tools_by_name_.end() ? nullptr : entry->second;
}

const Tools::Data::Tool* Tools::Data::find_tool(std::string_view name_space, std::string_view name) const {
  const Tool* tool = find_tool(qualify_tool_name(name_space, name));
  return tool != nullptr && tool->definition.name_space == name_space ? tool : nullptr;
}

const Tools::Data::CompiledTool& Tools::Data::compile_tool(const Tool& tool) const {
  std::call_once(tool.is_compiled, [&] { tool.compiled = compile_definition(tool.definition, options); });
  return *tool.compiled;
}

const Guard& Tools::Data::get_response_guard() const {
  std::call_once(has_response_guard_, [&] {
    Options rule_options;
    rule_options.limits = options.limits;
    response_guard_ = Rules::compile("guard tools v1 { output null }", "<tools>", rule_options).guard();
  });
  return *response_guard_;
}

}  // namespace gatelang
