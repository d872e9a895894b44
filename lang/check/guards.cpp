// Guards and their tests.

#include <fmt/format.h>

#include <algorithm>

#include "check/checker.hpp"
#include "check/ladder.hpp"
#include "ir/type_queries.hpp"
#include "values/number.hpp"

namespace gatelang::lang {
namespace {

std::string_view get_clause_name(NodeKind kind) {
  switch (kind) {
    case NodeKind::output: return "output";
    case NodeKind::junk_choice: return "junk";
    case NodeKind::ladder: return "ladder";
    case NodeKind::on_failure: return "on failure";
    default: return "exact";
  }
}

/// Returns the names of the enumerators from `first` to `last` inclusive.
template <class Enum>
std::vector<Value> intern_enum_names(IrContext& ir, Enum first, Enum last) {
  std::vector<Value> names;
  for (auto index = static_cast<int>(first); index <= static_cast<int>(last); ++index) {
    names.push_back(ir.intern(name(static_cast<Enum>(index))));
  }
  return names;
}

}  // namespace

void Checker::check_guard(const ParsedFile& file, const Node& node) {
  const TopLevelScope top_level(*this, file.source);
  GuardDeclaration& guard = ir_.store(GuardDeclaration{.name = node[0].text, .span = get_span(node[0])});
  if (!guard_indexes_.emplace(guard.name, unit_.guards.size()).second) {
    diagnostics_.add(guard.span, fmt::format("the guard {} is declared twice", quote_code(guard.name)));
  }
  unit_.guards.push_back(&guard);
  const std::int64_t version = runtime::to_integer(expressions_.parse_number(node[1])).value_or(INT64_MAX);
  if (version > UINT32_MAX)
    diagnostics_.add(get_span(node[1]),
                     fmt::format("the version {} exceeds the maximum of {}", quote_code(node[1].text), UINT32_MAX));
  guard.version = static_cast<std::uint32_t>(version);

  const JunkSelection* junk = nullptr;
  guard.output.type = &get_primitive_type(TypeKind::unknown);
  for (const Node* item : node.children.subspan(2)) {
    if (!item->is(NodeKind::error) && node.find_child(item->kind) != item) {
      diagnostics_.add(get_span(*item),
                       fmt::format("a guard can have only one `{}` clause", get_clause_name(item->kind)));
    } else if (item->is(NodeKind::output)) {
      check_output(guard, *item);
    } else if (item->is(NodeKind::junk_choice)) {
      junk = &check_junk_selection(*item);
    } else if (item->is(NodeKind::keyword)) {
      guard.exact = true;
    } else if (item->is(NodeKind::ladder)) {
      guard.ladder = check_ladder(*item, *file.source, diagnostics_);
    } else if (item->is(NodeKind::on_failure)) {
      check_on_failure(guard, *item);
    }
  }
  if (node.find_child(NodeKind::output) == nullptr && node.find_child(NodeKind::error) == nullptr) {
    diagnostics_.add(guard.span, fmt::format("the guard {} has no `output`", quote_code(guard.name)));
  }
  if ((!guard.takes_text || guard.takes_query) && (junk == nullptr || junk->relative)) guard.junk = get_default_junk();
  if (junk != nullptr) guard.junk = junk->apply_to(guard.junk);
  guard.masker = make_masker(guard);
}

void Checker::check_output(GuardDeclaration& guard, const Node& node) {
  const Node& type_node = node[0];
  const Node* base = type_node.is(NodeKind::refined) ? type_node.find_child(NodeKind::name) : &type_node;
  guard.takes_text = base != nullptr && base->is(NodeKind::name) && base->text == "text";
  const Type& text = get_primitive_type(TypeKind::string);
  guard.output.type = !guard.takes_text    ? &check_type(type_node)
                      : base == &type_node ? &text
                                           : &check_refined(type_node, &text);
  guard.takes_query =
      std::ranges::contains(guard.output.type->constraints, StringConstraint::Kind::sql, &StringConstraint::kind);
  guard.takes_text = guard.takes_text || guard.takes_query;
  check_fallbacks(guard.output, node, false);
}

void Checker::check_on_failure(GuardDeclaration& guard, const Node& node) {
  guard.posture = node[0].text == "degrade" ? Posture::degrade : Posture::escalate;
  guard.on_failure.span = get_span(node);
  if (node.children.size() == 1) {
    guard.on_failure.value = &expressions_.make_constant(Value::null(), get_span(node[0]));
    guard.on_failure.folded_value = Value::null();
    return;
  }
  guard.on_failure.value = &expressions_.check(node[1]);
  deferred_checks_.emplace_back([this, &guard] {
    const Expr& value = *guard.on_failure.value;
    if (!value.constant_value.is(Kind::null) || value.constant_value.is_any(get_kind_mask(*guard.output.type)))
      return fold_fallback(guard.on_failure, *guard.output.type);
    diagnostics_.add(value.span, fmt::format("null can never be {}", describe_type(*guard.output.type)),
                     "write `on failure escalate` alone for no value");
  });
}

const Record& Checker::make_result_record(const GuardDeclaration& guard) {
  const auto make_record_type = [&](std::string_view name,
                                    std::initializer_list<std::pair<std::string_view, const Type*>> fields) {
    Record& record = ir_.store(Record{.name = name});
    for (const auto& [key, type] : fields)
      record.add_field({{type}, ir_.intern(key), {}, false, &ir_.make_variable(key, *type, {})});
    return &ir_.store(Type{.kind = TypeKind::record, .name = name, .record = &record});
  };
  const Type* text = &get_primitive_type(TypeKind::string);
  const Type* boolean = &get_primitive_type(TypeKind::boolean);
  const Type* any_value = &get_primitive_type(TypeKind::any);
  const Type* gate = &make_set_type(intern_enum_names(ir_, Gate::call, Gate::limit), {});
  const Type* finding = make_record_type(
      "a finding", {{"gate", gate},
                    {"code", text},
                    {"path", text},
                    {"action", &make_set_type(intern_enum_names(ir_, Action::rejected, Action::escalated), {})},
                    {"message", text},
                    {"was", any_value},
                    {"now", any_value}});
  return *make_record_type(
              "a result",
              {{"outcome", &make_set_type(intern_enum_names(ir_, Outcome::accepted, Outcome::escalated), {})},
               {"ok", boolean},
               {"value", guard.output.type},
               {"posture", &make_set_type(intern_enum_names(ir_, Posture::degrade, Posture::escalate), {})},
               {"gate", gate},
               {"code", text},
               {"retry", boolean},
               {"feedback", text},
               {"findings", &ir_.make_list_type(*finding)}})
              ->record;
}

void Checker::check_test(const Node& node) {
  const Node* guard_name = node.find_child(NodeKind::name);
  auto guard = unit_.guards.begin();
  if (guard_name != nullptr) {
    const auto found = guard_indexes_.find(guard_name->text);
    guard = found == guard_indexes_.end() ? unit_.guards.end() : guard + static_cast<std::ptrdiff_t>(found->second);
  }
  if (guard == unit_.guards.end()) {
    if (unit_.files.front().syntax->find_child(NodeKind::error) != nullptr) return;
    if (guard_name == nullptr) return diagnostics_.add(get_span(node[0]), "there is no guard to test");
    NameSuggester suggester(guard_name->text);
    if (!diagnostics_.is_full()) {
      for (const GuardDeclaration* known : unit_.guards) suggester.add_candidate(known->name);
    }
    return diagnostics_.add(get_span(*guard_name), fmt::format("unknown guard {}", quote_code(guard_name->text)),
                            suggester.format_hint());
  }
  if (guard_name != nullptr) record_reference({get_span(*guard_name), (*guard)->span});
  const Node& title = *node.find_child(NodeKind::string);
  TestDeclaration& test = ir_.store(TestDeclaration{.name = title.text, .span = get_span(title), .guard = *guard});
  test.result = &make_result_record(**guard);
  std::size_t answer_count = 0;
  for (const Node* clause : node.children) {
    if (clause->is(NodeKind::stub)) check_stub(test, *clause);
    if (!clause->is(NodeKind::test_clause)) continue;
    const std::string_view keyword = (*clause)[0].text;
    expressions_.scope.clear();
    if (keyword == "expect") {
      for (const Field& field : test.result->fields) {
        // `feedback` is a likely name for a constant, which takes priority.
        if (field.key.text() != "feedback" || !values_.user.contains("feedback"))
          expressions_.scope.push_back(field.variable);
      }
      test.expectations.push_back(&expressions_.check_as((*clause)[1], runtime::accepts::boolean, "`expect`"));
      continue;
    }
    Value& target = keyword == "given" ? test.given : keyword == "answer" ? test.answer : test.response;
    if (keyword == "given" ? !target.is(Kind::absent) : answer_count++ > 0) {
      diagnostics_.add(get_span((*clause)[0]), keyword == "given" ? "a test can have only one `given`"
                                                                  : "a test can have only one `answer` or `response`");
    }
    target = evaluate_constant(expressions_.check((*clause)[1]), quote_code(keyword));
  }
  if ((answer_count == 0 || test.expectations.empty()) && node.find_child(NodeKind::error) == nullptr) {
    diagnostics_.add(test.span, "a test needs an `answer` and an `expect`");
  }
  unit_.tests.push_back(&test);
}

}  // namespace gatelang::lang
