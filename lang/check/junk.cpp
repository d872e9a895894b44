// Junk lists, and selections of them such as `junk default + Mine`.

#include <fmt/format.h>

#include <algorithm>

#include "check/checker.hpp"
#include "values/number.hpp"

namespace gatelang::lang {

JunkPatterns Checker::check_junk_list(const Symbol& symbol) {
  const Node& node = *symbol.syntax;
  if (const Node* selection = node.find_child(NodeKind::junk_choice))
    return check_junk_selection(*selection).apply_to({});
  JunkPatterns patterns;
  std::unordered_set<std::string_view> seen_names;
  for (const Node* child : node.children) {
    if (!child->is(NodeKind::junk_pattern)) continue;
    const Node& name = (*child)[0];
    if (!seen_names.insert(name.text).second)
      diagnostics_.add(get_span(name), fmt::format("the pattern {} is declared twice", quote_code(name.text)));
    patterns.push_back(check_junk_pattern(symbol.name, *child));
  }
  return patterns;
}

const JunkPattern* Checker::check_junk_pattern(std::string_view list, const Node& node) {
  JunkPattern& pattern =
      ir_.store(JunkPattern{{std::string(list), std::string(node[0].text), {}, {}}, get_span(node), {}, {}});
  if (node[1].is(NodeKind::pattern)) {
    pattern.rule.pattern = expressions_.compile_pattern(node[1]);
  } else {
    constexpr std::int64_t max_repeats = 10'000;
    const std::int64_t repeats = runtime::to_integer(expressions_.parse_number(node[1])).value_or(0);
    if (repeats < 2 || repeats > max_repeats) {
      diagnostics_.add(get_span(node[1]), fmt::format("`repeats` must be an integer from 2 to {}, but it is {}",
                                                      max_repeats, quote_code(node[1].text)));
    }
    pattern.rule.repeats = static_cast<std::uint32_t>(repeats);
  }
  for (const Node* part : node.children.subspan(2)) {
    if (part->is(NodeKind::keyword)) {
      pattern.rule.checksum = part->text == "luhn" ? runtime::Checksum::luhn : runtime::Checksum::iban;
      if (!node[1].is(NodeKind::pattern))
        diagnostics_.add(get_span(*part), "`checksum` applies to a pattern, not to `repeats`");
      continue;
    }
    if (part->is(NodeKind::unless)) {
      pattern.rule.unless = expressions_.compile_pattern((*part)[0]);
      continue;
    }
    for (const Node* example : part->children) {
      (part->is(NodeKind::catches) ? pattern.catches : pattern.spares)
          .push_back({Value::string(ir_.arena.copy_text(example->text)), get_span(*example)});
    }
  }
  return &pattern;
}

const JunkSelection& Checker::check_junk_selection(const Node& node) {
  JunkSelection& selection = ir_.store(JunkSelection{node[0].is(NodeKind::operator_), {}});
  bool adds = true;
  for (const Node* term : node.children) {
    if (term->is(NodeKind::operator_)) {
      adds = term->op == Operator::plus;
    } else if ((*term)[0].text != "off") {
      selection.changes.push_back({adds, find_junk(*term)});
    } else if (node.children.size() > 1) {
      diagnostics_.add(get_span(*term), "`off` cannot be combined with other junk lists",
                       "to use only some lists, name them");
    }
  }
  return selection;
}

JunkPatterns Checker::find_junk(const Node& node) {
  // In `junk default = default + Mine`, the second `default` is the standard one.
  const Symbol* list = find_symbol(junk_lists_, get_span(node[0]), true);
  if (list == nullptr) {
    NameSuggester suggester(node[0].text);
    suggest_symbols(junk_lists_, suggester);
    suggester.add_candidate("off");
    diagnostics_.add(get_span(node[0]), fmt::format("unknown junk list {}", quote_code(node[0].text)),
                     suggester.format_hint());
    return {};
  }
  if (list->state == Symbol::ResolutionState::resolving) {
    diagnostics_.add(get_span(node[0]), fmt::format("{} depends on itself", quote_code(list->name)));
  }
  if (node.children.size() == 1) return list->junk;

  NameSuggester suggester(node[1].text);
  JunkPatterns named;
  for (const JunkPattern* pattern : list->junk) {
    if (pattern->rule.name == node[1].text) named.push_back(pattern);
    suggester.add_candidate(pattern->rule.name);
  }
  if (named.empty()) {
    diagnostics_.add(get_span(node[1]), fmt::format("{} has no pattern {}", list->name, quote_code(node[1].text)),
                     suggester.format_hint());
  }
  return named;
}

JunkPatterns Checker::get_default_junk() {
  for (const auto* table : {&junk_lists_.user, &junk_lists_.standard}) {
    if (const auto found = table->find("default"); found != table->end()) {
      resolve_symbol(*found->second);
      return found->second->junk;
    }
  }
  return {};
}

}  // namespace gatelang::lang
