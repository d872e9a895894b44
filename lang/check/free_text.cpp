// The modifiers `without`, `links in` and `cites`, their `else redact`, and the masking of a guard's findings.

#include "check/free_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_set>
#include <utility>

#include "check/checker.hpp"
#include "free_text/free_text_validator.hpp"
#include "free_text/masker.hpp"
#include "free_text/pattern_set.hpp"
#include "ir/free_text.hpp"
#include "ir/type_queries.hpp"

namespace gatelang::lang {
namespace {

void append_new_patterns(JunkPatterns& patterns, const JunkPatterns& added) {
  for (const JunkPattern* pattern : added) {
    if (pattern->rule.pattern != nullptr && !std::ranges::contains(patterns, pattern)) patterns.push_back(pattern);
  }
}

/// Returns null if `patterns` is empty.
std::shared_ptr<const runtime::PatternSet> make_pattern_set(const JunkPatterns& patterns, bool uses_fast_paths) {
  if (patterns.empty()) return nullptr;
  std::vector<runtime::JunkRule> rules;
  for (const JunkPattern* pattern : patterns) rules.push_back(pattern->rule);
  return std::make_shared<const runtime::PatternSet>(std::move(rules), uses_fast_paths);
}

StringConstraint make_free_text_constraint(const FreeTextRules& rules, Span span, bool uses_fast_paths) {
  runtime::FreeTextSpec spec{make_pattern_set(rules.patterns, uses_fast_paths), {}, {}, uses_fast_paths};
  std::vector<const Expr*> arguments;
  for (const FreeTextRules::LinkList& list : rules.link_lists) {
    arguments.push_back(list.urls);
    spec.link_sources.emplace_back(list.urls->span.summarize());
  }
  for (const FreeTextRules::CitationList& list : rules.citation_lists) {
    arguments.push_back(list.rows);
    const bool has_string_ids = (get_kind_mask(*list.key_type) & runtime::make_kind_mask(Kind::string)) != 0;
    spec.citations.push_back({list.key, has_string_ids, std::string(list.rows->span.summarize())});
  }
  return {.kind = StringConstraint::Kind::free_text,
          .span = span,
          .arguments = std::move(arguments),
          .validator = runtime::make_free_text_validator(std::move(spec)),
          .free_text = &rules};
}

const Type& get_list_element_type(const Expr& list) {
  const Type& type = strip_nullable(*list.type);
  return type.is(TypeKind::list) ? *type.element->type : get_primitive_type(TypeKind::unknown);
}

/// Returns the patterns of every `without` that is reachable from the types in `pending`.
JunkPatterns collect_without_patterns(std::vector<const Type*> pending) {
  JunkPatterns patterns;
  std::unordered_set<const Type*> visited;
  while (!pending.empty()) {
    const Type* type = pending.back();
    pending.pop_back();
    if (type == nullptr || !visited.insert(type).second) continue;
    if (const FreeTextRules* rules = find_free_text_rules(*type)) append_new_patterns(patterns, rules->patterns);
    pending.insert(pending.end(), type->alternatives.begin(), type->alternatives.end());
    pending.push_back(type->key);
    if (type->target != nullptr) pending.push_back(*type->target);
    if (type->element != nullptr) pending.push_back(type->element->type);
    if (type->record == nullptr) continue;
    for (const Field& field : type->record->fields) pending.push_back(field.type);
  }
  return patterns;
}

std::shared_ptr<const runtime::PatternSet> compile_standard_list(std::string_view name, const CompileOptions& options) {
  CompilationUnit unit;
  DiagnosticSink diagnostics;
  Checker(options, unit, diagnostics).check_file("masking", fmt::format("junk Masked = {}", name));
  return make_pattern_set(unit.declarations.front()->junk, true);
}

}  // namespace

const runtime::PatternSet& get_standard_secrets(const CompileOptions& options) {
  static const auto patterns = compile_standard_list("Secrets", options);
  return *patterns;
}

const runtime::PatternSet& get_standard_personal_data(const CompileOptions& options) {
  static const auto patterns = compile_standard_list("PersonalData", options);
  return *patterns;
}

std::shared_ptr<const runtime::PatternSet> make_without_pattern_set(const CompilationUnit& unit) {
  std::vector<const Type*> types;
  for (const GuardDeclaration* guard : unit.guards) types.push_back(guard->output.type);
  for (const Declaration* declaration : unit.declarations) types.push_back(declaration->type);
  return make_pattern_set(collect_without_patterns(std::move(types)), true);
}

void Checker::add_free_text_rule(Type& type, const Node& node) {
  const FreeTextRules* inherited = find_free_text_rules(type);
  FreeTextRules& rules = ir_.store(inherited != nullptr ? *inherited : FreeTextRules());
  const Span span = get_span(node);
  if (node.is(NodeKind::without)) {
    const JunkSelection& selection = check_junk_selection(node[0]);
    if (selection.relative || selection.changes.empty())
      return diagnostics_.add(span, "`without` must start with the name of a list, as in `without Secrets`");
    const JunkPatterns patterns = selection.apply_to({});
    for (const JunkPattern* pattern : patterns) {
      if (pattern->rule.repeats == 0) continue;
      return diagnostics_.add(span,
                              fmt::format("`without` needs patterns, but {}.{} is a `repeats` rule", pattern->rule.list,
                                          pattern->rule.name),
                              "subtract it from the list, or use the list after `junk`");
    }
    append_new_patterns(rules.patterns, patterns);
  } else if (node.is(NodeKind::links)) {
    const Expr& urls = expressions_.check_as(node[0], runtime::accepts::list, "`links in`");
    const Type& element = get_list_element_type(urls);
    if ((get_kind_mask(element) & runtime::make_kind_mask(Kind::string)) == 0) {
      return diagnostics_.add(
          urls.span, fmt::format("`links in` needs a list of strings, but this is {}", describe_type(*urls.type)),
          "select the URLs, as in `map(passages, passage => passage.url)`");
    }
    rules.link_lists.push_back({&urls, span});
  } else {
    const Table* table = check_table(node[0], node.find_child(NodeKind::key));
    if (table == nullptr) return;
    rules.citation_lists.push_back({table->rows, table->spec.key, table->key_type, span});
  }
  std::erase_if(type.constraints, [](const StringConstraint& constraint) { return constraint.free_text != nullptr; });
  type.constraints.push_back(make_free_text_constraint(rules, span, options_.fast_paths));
}

bool Checker::check_redact_clause(const Slot& slot, const Node& action) {
  if (!action.is(NodeKind::name) || action.text != "redact" || action.parenthesised) return false;
  const std::vector<const Type*> alternatives = flatten_union(*slot.type);
  if (std::ranges::none_of(alternatives, [](const Type* type) { return find_free_text_rules(*type) != nullptr; })) {
    if (expressions_.has_variable(action.text) || values_.user.contains(action.text)) return false;
    if (!slot.type->is(TypeKind::unknown))
      diagnostics_.add(get_span(action), "`else redact` needs a string with `without`, `links in` or `cites`");
  } else if (!slot.fallbacks.empty()) {
    diagnostics_.add(get_span(action), "`else redact` must be the first `else`");
  }
  return true;
}

std::shared_ptr<const runtime::Masker> Checker::make_masker(const GuardDeclaration& guard) const {
  const bool may_have_patterns = imported_.contains("std/privacy") && guard.output.type != nullptr;
  std::vector<std::string_view> rule_texts;
  for (const ParsedFile& file : unit_.files) {
    if (may_have_patterns && !file.source->is_standard()) rule_texts.push_back(file.source->text());
  }
  return std::make_shared<const runtime::Masker>(
      may_have_patterns ? make_pattern_set(collect_without_patterns({guard.output.type}), options_.fast_paths)
                        : nullptr,
      [get_module = options_.standard_module]() -> const runtime::PatternSet& {
        static const runtime::PatternSet& secrets = [&]() -> const runtime::PatternSet& {
          CompileOptions options{};
          options.standard_module = get_module;
          return get_standard_secrets(options);
        }();
        return secrets;
      },
      std::move(rule_texts));
}

}  // namespace gatelang::lang
