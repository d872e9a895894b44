// Assertions, and the messages that describe why one failed.

#include <fmt/format.h>

#include "emit/expression_emitter.hpp"
#include "emit/requirements.hpp"
#include "ir/type_queries.hpp"
#include "json/value_formatting.hpp"

namespace gatelang::lang {
namespace {

using runtime::Relation;

/// Literal parts, separated by values that are known only at run time.
struct MessageTemplate {
  std::vector<std::string> parts{""};
  /// Parallel to `parts`, without source text.
  std::vector<std::string> feedback_parts{""};
  std::vector<const Expr*> values;

  void append_text(std::string_view text) { append_text(text, text); }
  void append_text(std::string_view text, std::string_view feedback_text) {
    parts.back() += text;
    feedback_parts.back() += feedback_text;
  }
  void append_named_value(const Expr& expr) {
    append_text(expr.span.summarize() + " is ", describe_operand(expr) + " is ");
    append_value(expr);
  }
  void append_collection(const Expr& membership) {
    if (membership.is(ExprKind::in_set)) return append_text("the set", runtime::format_preview(membership.value));
    append_text(membership[1].span.summarize(), describe_operand(membership[1]));
  }
  void append_value(const Expr& expr) {
    values.push_back(&expr);
    parts.emplace_back();
    feedback_parts.emplace_back();
  }
};

std::string_view format_relation(std::uint8_t relation, bool mirrored) {
  if (relation == Relation::equal) return "must be ";
  if (relation == Relation::not_equal) return "must not be ";
  const bool less = ((relation & Relation::less) != 0) != mirrored;
  if ((relation & Relation::equal) != 0) return less ? "must be at most " : "must be at least ";
  return less ? "must be less than " : "must be more than ";
}

void explain_comparison(const Expr& comparison, MessageTemplate& message) {
  const bool mirrored = comparison[0].has_constant_value();
  const Expr& subject = comparison[mirrored ? 1 : 0];
  const Expr& operand = comparison[mirrored ? 0 : 1];
  message.append_named_value(subject);
  message.append_text(", but ");
  if (operand.has_constant_value()) {
    message.append_text(format_relation(comparison.flags, mirrored));
    message.append_text(runtime::format_preview(operand.constant_value));
  } else if (comparison.flags == Relation::equal) {
    message.append_text(operand.span.summarize() + " is ",
                        fmt::format("must equal {}, which is ", describe_operand(operand)));
    message.append_value(operand);
  } else {
    message.append_text(format_relation(comparison.flags, mirrored));
    message.append_text(operand.span.summarize() + ", which is ", describe_operand(operand) + ", which is ");
    message.append_value(operand);
  }
}

bool is_membership(const Expr& expr) { return expr.is(ExprKind::in_collection) || expr.is(ExprKind::in_set); }

/// Returns the numeric inputs of `calculation`. A message needs them to explain a result such as that of `abs(a - b)`.
std::vector<const Variable*> collect_numeric_variables(const Expr& calculation) {
  if (calculation.is(ExprKind::variable)) return {};
  std::vector<const Variable*> variables = collect_free_variables(calculation);
  std::erase_if(variables,
                [](const Variable* item) { return get_parameter_mask(*item->type) != runtime::accepts::number; });
  return variables;
}

}  // namespace

void ExpressionEmitter::emit_assertion(const Expr& condition, const Expr* message) {
  if (message == nullptr) return emit_split_assertion(condition, nullptr);
  const Label violated_label = assembler_.make_label();
  emit_branch(condition, false, violated_label);
  const Assembler::ColdSection cold_section(assembler_, violated_label);
  emit_failure({condition.span.summarize() + " is false"},
               {Opcode::fail, FailFlags::verbatim, emit_expression(*message)}, {describe_requirement(condition)});
}

void ExpressionEmitter::emit_failure(const std::vector<std::string>& message_parts, Instruction fail,
                                     const std::vector<std::string>& feedback_parts) {
  const Assembler::Scope scope(assembler_);
  if (assembler_.source.diagnostic != nullptr) {
    runtime::Arena& arena = linker_.program.arena;
    const auto store_parts = [&](const std::vector<std::string>& parts) {
      auto* stored_parts = arena.allocate_array<std::string_view>(parts.size());
      for (std::size_t index = 0; index < parts.size(); ++index) stored_parts[index] = arena.copy_text(parts[index]);
      return std::span(stored_parts, parts.size());
    };
    auto* site = arena.create<runtime::DiagnosticInfo>(*assembler_.source.diagnostic);
    site->message_parts = store_parts(message_parts);
    if (!feedback_parts.empty() && feedback_parts != message_parts) site->feedback_parts = store_parts(feedback_parts);
    assembler_.source.diagnostic = site;
  }
  assembler_.emit(fail);
}

// Each operand of `&&` and each element of `all` is asserted separately, so the message describes the one that failed.
void ExpressionEmitter::emit_split_assertion(const Expr& condition, const Variable* element, const Expr* premise) {
  const Assembler::Scope scope(assembler_);
  if (assembler_.source.diagnostic == nullptr) return emit_branch(condition, false, assembler_.handler);
  if (condition.is(ExprKind::logical_and)) {
    for (const Expr* part : condition.operands) emit_split_assertion(*part, element, premise);
  } else if (condition.is(ExprKind::logical_or) && condition.flags == Expr::implication && premise == nullptr) {
    const Label end = assembler_.make_label();
    emit_branch(condition[0], true, end);
    emit_split_assertion(condition[1], element, &condition[0][0]);
    assembler_.bind_label(end);
  } else if (condition.is(ExprKind::all)) {
    const Label end = assembler_.make_label();
    const Loop loop = emit_loop_begin(condition, false, end);
    emit_split_assertion(condition[1], condition.variable, premise);
    emit_loop_end(loop);
    assembler_.bind_label(end);
  } else {
    const Label violated_label = assembler_.make_label();
    emit_branch(condition, false, violated_label);
    const Assembler::ColdSection cold_section(assembler_, violated_label);
    emit_explained_failure(condition, element, premise);
  }
}

void ExpressionEmitter::emit_explained_failure(const Expr& condition, const Variable* element, const Expr* premise) {
  constexpr std::size_t max_variables_shown = 6;
  runtime::Arena& arena = linker_.program.arena;
  MessageTemplate message;
  std::vector<const Variable*> related_variables;
  // The message re-evaluates only expressions that are known to have succeeded: comparison operands and variables.
  if (condition.is(ExprKind::compare) && !(condition[0].has_constant_value() && condition[1].has_constant_value())) {
    explain_comparison(condition, message);
    if (condition.flags != Relation::equal || message.values.size() == 1)
      related_variables = collect_numeric_variables(*message.values[0]);
    if (element != nullptr && message.values.front()->variable != element) related_variables = {element};
  } else if (is_membership(condition)) {
    message.append_named_value(condition[0]);
    message.append_text(", which is not in ");
    message.append_collection(condition);
  } else if (condition.is(ExprKind::logical_not) && is_membership(condition[0])) {
    message.append_named_value(condition[0][0]);
    message.append_text(", but must not be in ");
    message.append_collection(condition[0]);
  } else if (condition.is(ExprKind::is_type)) {
    message.append_named_value(condition[0]);
    message.append_text(", but must be " + describe_type(*condition.tested_type),
                        ", but must be " + describe_expected(*condition.tested_type));
  } else {
    message.append_text(condition.span.summarize() + " is false", describe_requirement(condition));
    related_variables = collect_free_variables(condition);
  }
  related_variables.resize(std::min(related_variables.size(), max_variables_shown));
  for (const Variable* variable : related_variables) {
    const Expr& value =
        *arena.create<Expr>(Expr{.kind = ExprKind::variable, .span = condition.span, .variable = variable});
    const bool is_first = variable == related_variables.front();
    message.append_text(fmt::format("{}{} is ", is_first ? ", where " : " and ", variable->name),
                        fmt::format("{}{} is ", is_first ? "; in this answer, " : " and ", describe_operand(value)));
    message.append_value(value);
  }
  if (premise != nullptr && premise->is(ExprKind::compare) && premise->flags == Relation::equal &&
      (*premise)[1].has_constant_value()) {
    message.append_text(", because ");
    message.append_named_value((*premise)[0]);
  } else if (premise != nullptr) {
    message.append_text(", because " + premise->span.summarize(),
                        ", because " + describe_operand(*premise) + " is true");
  }
  emit_failure(message.parts, {Opcode::fail, emit_consecutive(message.values)}, message.feedback_parts);
}

}  // namespace gatelang::lang
