#include "diff/comparison.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <iterator>
#include <span>
#include <unordered_set>

#include "json/value_formatting.hpp"
#include "text/utf8.hpp"

namespace gatelang::tooling::diff {

ComparisonContext ComparisonContext::with_segment(std::string_view segment) const {
  ComparisonContext context = *this;
  std::string& extended_path = context.path += segment;
  // Without a limit, the paths of a chain of nested types would take quadratic memory.
  constexpr std::size_t max_path_bytes = 400;
  if (extended_path.size() <= max_path_bytes) return context;
  std::size_t start = extended_path.size() - max_path_bytes / 2;
  while (runtime::is_continuation_byte(extended_path[start])) ++start;
  extended_path.replace(0, start, producer == ValueProducer::host ? "given…" : "$…");
  return context;
}

ComparisonContext ComparisonContext::with_key(runtime::Value key) const {
  std::string segment;
  runtime::append_key_to_path(segment, key.text());
  return with_segment(segment);
}

BreakingScope ComparisonContext::get_narrowing_scope() const {
  return producer == ValueProducer::model  ? BreakingScope::model
         : producer == ValueProducer::host ? BreakingScope::consumer
                                           : BreakingScope::none;
}

BreakingScope ComparisonContext::get_widening_scope() const {
  return producer == ValueProducer::host ? BreakingScope::none : BreakingScope::consumer;
}

BreakingScope ComparisonContext::get_scope(bool narrows, bool widens) const {
  return (narrows ? get_narrowing_scope() : BreakingScope::none) |
         (widens ? get_widening_scope() : BreakingScope::none);
}

std::string quote_excerpt(std::string_view text) { return fmt::format("`{}`", runtime::escape_for_display(text, 160)); }

std::string format_change(const OldNewPair<std::string>& texts) {
  // Start shortly before the first difference, so that truncation does not remove it.
  auto start = static_cast<std::size_t>(std::ranges::mismatch(texts.before, texts.after).in1 - texts.before.begin());
  start = start > 120 ? start - 40 : 0;
  while (start > 0 && runtime::is_continuation_byte(texts.before[start])) --start;
  const auto quote_suffix = [&](const std::string& text) {
    return quote_excerpt(start > 0 ? "…" + text.substr(start) : text);
  };
  return fmt::format("was {}, is now {}", quote_suffix(texts.before), quote_suffix(texts.after));
}

StringList compute_difference(const StringList& texts, const StringList& others) {
  std::unordered_set<std::string_view> seen(others.begin(), others.end());
  StringList difference;
  for (const std::string& text : texts) {
    if (seen.insert(text).second) difference.push_back(text);
  }
  return difference;
}

std::string format_list(const StringList& texts) {
  const std::size_t count = std::min<std::size_t>(texts.size(), 8);
  const std::string out = fmt::to_string(fmt::join(format_each(std::span(texts).first(count), quote_excerpt), ", "));
  return count < texts.size() ? fmt::format("{} and {} more", out, texts.size() - count) : out;
}

void GuardComparer::compare_guards(const lang::GuardDeclaration& before, const lang::GuardDeclaration& after) {
  const ComparisonContext root{"$"};
  if (before.takes_text != after.takes_text) {
    report_change("$", "type", after.takes_text ? "was JSON, is now free text" : "was free text, is now JSON",
                  BreakingScope::both);
  } else {
    compare_fallbacks(root, before.output, after.output);
    const auto get_modifiers = [](const lang::GuardDeclaration& guard) {
      return InheritedModifiers{.exact = guard.exact && !guard.takes_text, .junk = guard.junk};
    };
    pending_tasks_.push_back(
        {root, {before.output.type, after.output.type}, {get_modifiers(before), get_modifiers(after)}});
    run_pending_tasks();
  }
  const OldNewPair<GuardDependencies> dependencies{collect_dependencies(before), collect_dependencies(after)};
  compare_givens(dependencies.before, dependencies.after);
  compare_functions(dependencies.before, dependencies.after);
  run_pending_tasks();
  compare_on_failure(before, after);
}

void GuardComparer::run_pending_tasks() {
  std::vector<Task> stack;
  while (!pending_tasks_.empty() || !stack.empty()) {
    std::ranges::move(pending_tasks_ | std::views::reverse, std::back_inserter(stack));
    pending_tasks_.clear();
    Task task = std::move(stack.back());
    stack.pop_back();
    compare_types(std::move(task));
  }
}

bool GuardComparer::is_first_visit(const ComparisonContext& context, OldNewPair<const void*> nodes,
                                   const OldNewPair<InheritedModifiers>& modifiers) {
  return visited_.emplace(nodes.before, nodes.after, context.producer, modifiers.before, modifiers.after).second;
}

void GuardComparer::report_change(const std::string& path, std::string_view kind, std::string message,
                                  BreakingScope breaks) {
  const auto [entry, is_new] = change_indices_.try_emplace({path, message}, changes_.size());
  if (is_new) changes_.push_back({path, kind, std::move(message), breaks});
  changes_[entry->second].breaks = changes_[entry->second].breaks | breaks;
}

OldNewPair<std::string> GuardComparer::format_expressions(OldNewPair<const lang::Expr*> expressions) {
  return {expressions.before == nullptr ? "" : printers_.before.format_expression(*expressions.before),
          expressions.after == nullptr ? "" : printers_.after.format_expression(*expressions.after)};
}

void GuardComparer::compare_givens(const GuardDependencies& before, const GuardDependencies& after) {
  const ComparisonContext root{"given", ValueProducer::host};
  for (const auto& [key, given] : before.givens) {
    if (!after.givens.contains(key))
      report_change(root.with_key(given->key).path, "given", "no longer used", BreakingScope::none);
  }
  for (const auto& [key, given] : after.givens) {
    const ComparisonContext context = root.with_key(given->key);
    const auto existing = before.givens.find(key);
    if (existing == before.givens.end()) {
      report_change(context.path, "given", given->optional ? "the host may now pass it" : "the host must now pass it",
                    given->optional ? BreakingScope::none : BreakingScope::consumer);
      continue;
    }
    const lang::GivenDeclaration& old_given = *existing->second;
    compare_presence(context, {old_given.optional, given->optional});
    pending_tasks_.push_back({context, {old_given.type, given->type}});
  }
}

/// Adding or removing an `fn` is not reported, because the expression that calls it has changed.
void GuardComparer::compare_functions(const GuardDependencies& before, const GuardDependencies& after) {
  for (const auto& [function_name, function] : before.functions) {
    if (function->body == nullptr && !after.functions.contains(function_name))
      report_change(fmt::format("{}()", function_name), "function", "no longer used", BreakingScope::none);
  }
  for (const auto& [function_name, function] : after.functions) {
    const std::string path = fmt::format("{}()", function_name);
    const bool is_extern = function->body == nullptr;
    const auto existing = before.functions.find(function_name);
    if (existing == before.functions.end()) {
      if (is_extern) report_change(path, "function", "the host must now provide it", BreakingScope::consumer);
      continue;
    }
    const lang::FunctionDeclaration& old_function = *existing->second;
    const OldNewPair<std::string> texts{printers_.before.format_function(old_function),
                                        printers_.after.format_function(*function)};
    if (texts.has_changed()) {
      report_change(path, "function", format_change(texts), BreakingScope::both);
    } else if (is_extern) {
      // The text has only the outermost shape of each type.
      pending_tasks_.push_back({{path, ValueProducer::host}, {old_function.result_type, function->result_type}});
      for (std::size_t index = 0; index < function->parameters.size(); ++index) {
        const lang::Variable& parameter = *function->parameters[index];
        pending_tasks_.push_back({{fmt::format("{}({})", function_name, parameter.name), ValueProducer::guard},
                                  {old_function.parameters[index]->type, parameter.type}});
      }
    }
  }
}

void GuardComparer::compare_on_failure(const lang::GuardDeclaration& before, const lang::GuardDeclaration& after) {
  const auto describe_posture = [](Posture posture) {
    return posture == Posture::none ? "rejected" : fmt::format("on failure {}", name(posture));
  };
  if (before.posture != after.posture) {
    report_change(
        "$", "posture",
        "a failed answer " + format_change({describe_posture(before.posture), describe_posture(after.posture)}),
        BreakingScope::consumer);
  }
  if (before.posture == Posture::none || after.posture == Posture::none) return;
  const OldNewPair<std::string> values = format_expressions({before.on_failure.value, after.on_failure.value});
  if (values.has_changed())
    report_change("$", "fallback", "the `on failure` value " + format_change(values), BreakingScope::consumer);
}

}  // namespace gatelang::tooling::diff
