// A finding identifies the check that failed, but not the `else` that handled it, and rule names need not be unique.
// So the guards are emitted again with CoverageProbes, which give each coverage point a unique finding code.

#include "testing/coverage.hpp"

#include <algorithm>
#include <map>
#include <memory>
#include <set>
#include <string>

#include "emit/emitter.hpp"
#include "gatelang/errors.hpp"
#include "internal/compiled_rules.hpp"
#include "ir/reachable_nodes.hpp"
#include "testing/test_runner.hpp"

namespace gatelang::tooling {
namespace {

class CoverageMeter {
 public:
  explicit CoverageMeter(const Rules::Data& rules) : rules_(rules), unit_(rules.compilation.unit) {
    add_guard_points();
    for (const lang::ParsedFile& file : unit_.files) {
      if (!file.source->is_standard()) add_pattern_points(file);
    }
  }

  std::vector<CoveragePoint> measure_points() {
    run_instrumented_tests(HitState::fired);
    probes_.retains_discarded_findings = true;
    run_instrumented_tests(HitState::discarded);
    std::vector<CoveragePoint> result;
    for (const Point& point : points_) {
      // An imported pattern is listed only if it fired, because its own file is responsible for testing it.
      const bool is_imported_pattern = point.kind == "pattern" && !lang::is_in_main_file(unit_, point.span);
      if (point.span.source->is_standard() || (is_imported_pattern && point.hit_state != HitState::fired)) continue;
      result.push_back({point.kind, lang::CompileError{point.span, point.name}.to_diagnostic(), point.hit_state});
    }
    return result;
  }

 private:
  using HitState = CoveragePoint::HitState;

  struct Point {
    std::string_view kind;
    lang::Span span;
    std::string name;
    HitState hit_state = HitState::never;
  };

  /// A probe's code is this byte followed by its index in `points_`. It is invalid UTF-8, so no other code has it.
  static constexpr char code_prefix = '\xFF';

  Point& add_point(const void* node, std::string_view kind, lang::Span span, std::string point_name) {
    probes_.codes[node] = code_prefix + std::to_string(points_.size());
    return points_.emplace_back(kind, span, std::move(point_name));
  }

  void add_guard_points() {
    std::set<const lang::GuardDeclaration*> tested_guards;
    for (const lang::TestDeclaration* test : unit_.tests) tested_guards.insert(test->guard);
    for (const lang::GuardDeclaration* guard : unit_.guards) {
      if (!tested_guards.contains(guard) && !lang::is_in_main_file(unit_, guard->span)) continue;
      guards_.push_back(guard);
      const lang::Fallback& on_failure = guard->on_failure;
      if (on_failure.value != nullptr)
        add_point(&on_failure, "fallback", on_failure.span, "on failure " + std::string(name(guard->posture)));
    }
    const lang::ReachableNodes nodes = lang::collect_reachable_nodes(guards_);
    for (const lang::Slot* slot : nodes.slots) {
      for (const lang::Fallback& fallback : slot->fallbacks)
        add_point(&fallback, "fallback", fallback.span, fallback.span.summarize());
    }
    for (const lang::OnePer* one_per : nodes.one_pers) {
      if (one_per->fill != nullptr)
        add_point(one_per, "fallback", one_per->fill->span, "fill " + one_per->fill->span.summarize());
    }
    for (const lang::Record* record : nodes.records) {
      for (const lang::Rule& rule : record->rules)
        add_point(&rule, "rule", rule.span, "rule " + std::string(rule.name));
    }
  }

  void add_pattern_points(const lang::ParsedFile& file) {
    for (const lang::JunkPattern* pattern : lang::collect_junk_patterns(unit_, file)) {
      Point& point =
          add_point(pattern, "pattern", pattern->span, "junk " + pattern->rule.list + "." + pattern->rule.name);
      pattern_codes_.emplace(pattern->rule.name, probes_.codes.at(pattern));
      // The `catches` examples are a test, which fails unless the pattern fires.
      if (&file == &unit_.files.front() && !pattern->catches.empty()) point.hit_state = HitState::fired;
    }
  }

  /// Raises the state of each point that appears in a test's result to at least `hit_state`.
  void run_instrumented_tests(HitState hit_state) {
    runtime::Program program;
    lang::Emitter emitter(program, {.declarations = unit_.declarations, .coverage = &probes_});
    lang::DiagnosticSink diagnostics;
    std::map<const lang::GuardDeclaration*, runtime::GuardEntry> entries;
    for (const lang::GuardDeclaration* guard : guards_) entries.emplace(guard, emitter.emit_guard(*guard, diagnostics));
    Limits limits = rules_.compile_options.limits;
    limits.findings = SIZE_MAX;

    for (const lang::TestDeclaration* test : unit_.tests) {
      const Guard::Data data{&program,   &entries.at(test->guard), &limits, rules_.guards.front().today, &unit_,
                             test->guard};
      CheckSession session(HandleAccess::make_handle<Guard>(std::make_shared<const Guard::Data>(data)));
      try {
        check_test_answer(*test, session);
      } catch (const Error&) {
        // The test's data is invalid, which the ordinary run reports.
        continue;
      }
      const runtime::CheckResult& result = session.check_result();
      if (result.outcome == Outcome::fallback) record_hit(probes_.codes.at(&test->guard->on_failure), hit_state);
      for (const runtime::Finding& finding : result.findings) {
        record_hit(finding.code, hit_state);
        // The patterns of `without` are compiled before emission, so their findings have names instead of probe codes.
        const auto probe = pattern_codes_.find(finding.code);
        if (finding.gate == Gate::junk && probe != pattern_codes_.end()) record_hit(probe->second, hit_state);
      }
    }
  }

  void record_hit(std::string_view code, HitState hit_state) {
    if (!code.starts_with(code_prefix)) return;
    Point& point = points_.at(std::stoul(std::string(code.substr(1))));
    point.hit_state = std::max(point.hit_state, hit_state);
  }

  const Rules::Data& rules_;
  const lang::CompilationUnit& unit_;
  std::vector<const lang::GuardDeclaration*> guards_;
  std::vector<Point> points_;
  lang::CoverageProbes probes_;
  /// The probe code for each pattern name.
  std::map<std::string_view, std::string> pattern_codes_;
};

}  // namespace

std::vector<CoveragePoint> measure_coverage(const Rules& rules) {
  return CoverageMeter(*HandleAccess::get_data(rules)).measure_points();
}

}  // namespace gatelang::tooling
