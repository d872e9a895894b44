#include "check/ladder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <map>
#include <set>
#include <stdexcept>

#include "ladder/plan.hpp"

namespace gatelang::lang {
namespace {

class LadderChecker {
 public:
  LadderChecker(const Source& source, DiagnosticSink& diagnostics) : source_(source), diagnostics_(diagnostics) {}

  Plan check(const Node& ladder) {
    const std::size_t initial_error_count = diagnostics_.count();
    Plan plan;
    std::vector<const Node*> steps;
    for (const Node* item : ladder.children) {
      if (!item->is(NodeKind::ladder_step)) continue;
      steps.push_back(item);
      plan.steps.push_back(check_step(*item));
    }
    for (const Node* setting : collect_settings(ladder)) apply_setting(plan, *setting);
    if (diagnostics_.count() > initial_error_count || ladder.find_child(NodeKind::error) != nullptr) return plan;
    if (const auto plan_error = runtime::find_plan_error(plan)) {
      report_error(plan_error->step_index ? *steps[*plan_error->step_index] : ladder, plan_error->message);
    }
    return plan;
  }

 private:
  /// The numbers of a setting, keyed by their unit: `in`, `call`, `day` and so on, or "" for a number with no unit.
  using AmountsByUnit = std::map<std::string_view, const Node*>;

  void report_error(const Node& node, std::string message, std::string hint = {}) {
    diagnostics_.add({&source_, node.begin, node.end}, std::move(message), std::move(hint));
  }

  std::vector<const Node*> collect_settings(const Node& parent) {
    std::vector<const Node*> setting_nodes;
    std::set<std::string_view> seen;
    for (const Node* child : parent.children) {
      if (!child->is(NodeKind::ladder_setting)) continue;
      if (seen.insert((*child)[0].text).second) {
        setting_nodes.push_back(child);
      } else {
        report_error(*child, fmt::format("`{}` is set twice", (*child)[0].text));
      }
    }
    return setting_nodes;
  }

  Step check_step(const Node& node) {
    Step step{std::string(node[0].text), std::string(node[1].text)};
    for (const Node* setting : collect_settings(node)) apply_setting(step, *setting);
    return step;
  }

  void apply_setting(Plan& plan, const Node& setting) {
    const std::string_view keyword = setting[0].text;
    if (keyword == "retry") {
      plan.retry = parse_repeat_count(setting);
    } else if (keyword == "budget") {
      plan.budget = parse_money(collect_amounts(setting, {"day"}, "`budget 25 per day`")["day"]);
    } else {
      report_error(setting, fmt::format("`{}` belongs to a step", keyword), "write it after the step's model");
    }
  }

  void apply_setting(Step& step, const Node& setting) {
    const std::string_view keyword = setting[0].text;
    if (keyword == "retry") {
      step.retry = parse_repeat_count(setting);
    } else if (keyword == "correct") {
      step.correct = parse_repeat_count(setting);
    } else if (keyword == "charge") {
      step.charge = parse_money(collect_amounts(setting, {""}, "`charge 0.05`")[""]);
    } else if (keyword == "price") {
      step.price = check_price(setting);
    } else {
      report_error(setting, "`budget` belongs to the whole ladder", "write it on a line of its own");
    }
  }

  Price check_price(const Node& setting) {
    AmountsByUnit parts = collect_amounts(setting, {"in", "out", "call", "cache_read", "cache_write"},
                                          "`price 3 in, 15 out` or `price 0.01 per call`");
    const bool has_cache_price = parts.contains("cache_read") || parts.contains("cache_write");
    if (parts.contains("in") != parts.contains("out") || (has_cache_price && !parts.contains("in"))) {
      report_error(setting, "a price for tokens needs both `in` and `out`", "write 0 for the one that is free");
    }
    Price result{parse_money(parts["in"]), parse_money(parts["out"]), parse_money(parts["call"])};
    if (parts.contains("cache_read")) result.cache_read = parse_money(parts["cache_read"]);
    if (parts.contains("cache_write")) result.cache_write = parse_money(parts["cache_write"]);
    return result;
  }

  /// Returns an empty map after reporting a unit that is repeated or not in `units`.
  AmountsByUnit collect_amounts(const Node& setting, std::initializer_list<std::string_view> units,
                                std::string_view example) {
    AmountsByUnit found;
    for (std::size_t index = 1; index < setting.children.size(); ++index) {
      const Node& number = setting[index];
      const bool has_unit = index + 1 < setting.children.size() && setting[index + 1].is(NodeKind::keyword);
      const std::string_view unit = has_unit ? setting[++index].text : "";
      if (!std::ranges::contains(units, unit) || !found.emplace(unit, &number).second) {
        report_error(number,
                     fmt::format("the amount {} has a missing, repeated or invalid unit for `{}`",
                                 quote_code(number.text), setting[0].text),
                     fmt::format("write {}", example));
        return {};
      }
    }
    return found;
  }

  Money parse_money(const Node* number) {
    try {
      if (number != nullptr) return Money::parse(number->text);
    } catch (const std::invalid_argument& error) {
      report_error(*number, error.what());
    }
    return {};
  }

  std::uint32_t parse_repeat_count(const Node& setting) {
    const Node* number = collect_amounts(setting, {""}, fmt::format("`{} 1`", setting[0].text))[""];
    if (number == nullptr) return 0;
    std::uint32_t count = 0;
    const char* end = number->text.data() + number->text.size();
    const auto read = std::from_chars(number->text.data(), end, count);
    if (read.ec != std::errc() || read.ptr != end || count > Plan::most_repeats) {
      report_error(*number, fmt::format("`{}` must be an integer from 0 to {}, but it is {}", setting[0].text,
                                        Plan::most_repeats, quote_code(number->text)));
    }
    return count;
  }

  const Source& source_;
  DiagnosticSink& diagnostics_;
};

}  // namespace

Plan check_ladder(const Node& ladder, const Source& source, DiagnosticSink& diagnostics) {
  return LadderChecker(source, diagnostics).check(ladder);
}

}  // namespace gatelang::lang
