#include "testing/test_runner.hpp"

#include <fmt/format.h>

#include <map>

#include "emit/emitter.hpp"
#include "gatelang/errors.hpp"
#include "ir/reachable_nodes.hpp"
#include "testing/stubs.hpp"

namespace gatelang::tooling {
namespace {

void run_junk_examples(const lang::JunkPattern& pattern, TestOutcome& outcome) {
  const runtime::JunkScanner scanner({pattern.rule});
  runtime::Budget unlimited_budget;
  for (const bool should_match : {true, false}) {
    for (const lang::JunkPattern::Example& example : should_match ? pattern.catches : pattern.spares) {
      const std::string_view text = example.text.text();
      const auto match = scanner.may_match(text) ? scanner.find(text, unlimited_budget) : std::nullopt;
      if (match.has_value() == should_match) continue;
      outcome.failures.push_back({example.span, match ? fmt::format("the pattern should spare this, but matches {}",
                                                                    lang::quote_code(match->text))
                                                      : "the pattern should catch this, but does not match"});
    }
  }
}

/// A test may write its data as JSON text or as a constant expression.
runtime::Value parse_if_text(runtime::Value value, CheckSession& session) {
  if (!value.is(runtime::Kind::string)) return value;
  const runtime::ParseResult parsed = session.reader().read(value.text(), session.arena());
  if (!parsed)
    throw Error(
        fmt::format("this test's JSON is not valid at byte {}: {}", parsed.error().offset, parsed.error().reason));
  return parsed->value;
}

void check_expectations(const lang::TestDeclaration& test, const Guard::Data& guard, TestOutcome& outcome) {
  StubScope stubs(test);
  runtime::Program program;
  lang::Emitter emitter(program);
  runtime::Arena arena;
  runtime::Machine machine;
  const std::string json = outcome.result->json();
  const runtime::Value result = machine.reader()
                                    .read(arena.copy_text(json), arena, guard.limits->answer_depth * 2)
                                    .value_or(runtime::ParsedJson{})
                                    .value;
  for (const lang::Expr* expectation : test.expectations) {
    const std::uint32_t procedure = emitter.emit_expectation(test, *expectation);
    if (!emitter.collect_dependencies(procedure).givens.empty()) {
      outcome.failures.push_back({expectation->span, "an `expect` reads the result, not the given data"});
      continue;
    }
    machine.environment = {.program = &program,
                           .arena = &arena,
                           .limits = guard.limits,
                           .budget = runtime::Budget(guard.limits->steps),
                           .today = guard.today};
    if (!machine.run(procedure, {&result, 1}))
      outcome.failures.push_back({expectation->span, std::string(machine.get_failure_message())});
  }
}

void run_test(const Guard& guard, const lang::TestDeclaration& test, TestOutcome& outcome) {
  try {
    CheckSession session(guard);
    check_test_answer(test, session);
    outcome.result = session.finish();
    check_expectations(test, *HandleAccess::get_data(guard), outcome);
  } catch (const UnregisteredFunctionError&) {
    throw;
  } catch (const Error& error) {
    outcome.failures.push_back({test.span, error.what()});
  } catch (const runtime::LimitExceeded& exceeded) {
    outcome.failures.push_back({test.span, exceeded.what()});
  }
}

/// Calls `visit(name, test)` for each junk pattern with examples, and then for each `test` block.
template <class Visit>
void visit_tests(const Rules& rules, Visit visit) {
  const lang::CompilationUnit& unit = HandleAccess::get_data(rules)->compilation.unit;
  for (const lang::JunkPattern* pattern : lang::collect_junk_patterns(unit, unit.files.front())) {
    if (pattern->catches.empty() && pattern->spares.empty()) continue;
    visit(fmt::format("junk {}.{}", pattern->rule.list, pattern->rule.name), *pattern);
  }
  for (const lang::TestDeclaration* test : unit.tests)
    visit(fmt::format("{}: {}", test->guard->name, test->name), *test);
}

}  // namespace

void check_test_answer(const lang::TestDeclaration& test, CheckSession& session) {
  StubScope stubs(test);
  runtime::GuardRunner runner = session.begin(parse_if_text(test.given, session), test.span.source->text().size());
  if (test.response.is(runtime::Kind::absent)) {
    runner.check_value(test.answer);
  } else {
    runner.check_response(parse_if_text(test.response, session), {});
  }
}

std::vector<TestOutcome> list_tests(const Rules& rules) {
  std::vector<TestOutcome> outcomes;
  visit_tests(rules, [&](std::string name, const auto& test) { outcomes.push_back({std::move(name), test.span}); });
  return outcomes;
}

std::vector<TestOutcome> run_tests(const Rules& rules, std::string_view filter) {
  std::map<const lang::GuardDeclaration*, Guard> guards;
  for (const Guard::Data& guard : HandleAccess::get_data(rules)->guards) {
    guards.emplace(guard.declaration, HandleAccess::make_handle<Guard>(
                                          std::shared_ptr<const Guard::Data>(HandleAccess::get_data(rules), &guard)));
  }
  std::vector<TestOutcome> outcomes;
  visit_tests(rules, [&]<class Test>(std::string name, const Test& test) {
    if (!name.contains(filter)) return;
    TestOutcome& outcome = outcomes.emplace_back(TestOutcome{std::move(name), test.span});
    if constexpr (std::is_same_v<Test, lang::JunkPattern>) {
      run_junk_examples(test, outcome);
    } else {
      run_test(guards.at(test.guard), test, outcome);
    }
  });
  return outcomes;
}

}  // namespace gatelang::tooling
