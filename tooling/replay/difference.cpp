#include "replay/difference.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>

#include "json/value_formatting.hpp"
#include "values/equality.hpp"

namespace gatelang::tooling {
namespace {

bool is_same_value(runtime::Value previous, runtime::Value current) {
  runtime::Budget unlimited;
  return previous.is(runtime::Kind::absent) == current.is(runtime::Kind::absent) &&
         runtime::equal(previous, current, unlimited);
}

/// Replaces both lists with their first differing items and appends the index to `path`. Returns false if none differs.
bool descend_to_differing_item(runtime::Value& previous, runtime::Value& current, std::string& path) {
  const auto get_item = [](runtime::Value list, std::size_t index) {
    return index < list.size() ? list.items()[index] : runtime::Value();
  };
  for (std::size_t index = 0; index < std::max(previous.size(), current.size()); ++index) {
    if (is_same_value(get_item(previous, index), get_item(current, index))) continue;
    path += fmt::format("[{}]", index);
    previous = get_item(previous, index);
    current = get_item(current, index);
    return true;
  }
  return false;
}

bool descend_to_differing_member(runtime::Value& previous, runtime::Value& current, std::string& path) {
  std::unordered_map<std::string_view, std::pair<runtime::Value, runtime::Value>> pairs;
  for (const auto& [key, value] : previous.members()) pairs[key.text()].first = value;
  for (const auto& [key, value] : current.members()) pairs[key.text()].second = value;
  for (const runtime::Value object : {current, previous}) {
    for (const runtime::Member& member : object.members()) {
      const auto [previous_value, current_value] = pairs[member.key.text()];
      if (is_same_value(previous_value, current_value)) continue;
      runtime::append_key_to_path(path, member.key.text());
      previous = previous_value;
      current = current_value;
      return true;
    }
  }
  return false;
}

std::string describe_value_difference(runtime::Value previous, runtime::Value current) {
  std::string path = "$";
  const auto are_both = [&](runtime::Kind kind) { return previous.is(kind) && current.is(kind); };
  while ((are_both(runtime::Kind::list) && descend_to_differing_item(previous, current, path)) ||
         (are_both(runtime::Kind::object) && descend_to_differing_member(previous, current, path))) {
  }
  return fmt::format("{} was {}, and is now {}", path, runtime::format_preview(previous),
                     runtime::format_preview(current));
}

/// Orders outcomes from the least to the most restrictive.
int get_outcome_severity(Outcome outcome) {
  constexpr Outcome order[] = {Outcome::accepted, Outcome::repaired, Outcome::escalated, Outcome::fallback,
                               Outcome::rejected};
  return static_cast<int>(std::ranges::find(order, outcome) - order);
}

/// Describes the finding that determined the outcome: the first failure, escalation or repair.
std::string describe_deciding_finding(const runtime::CheckResult& result) {
  const auto is_deciding = [&](const runtime::Finding& finding) {
    if (result.outcome == Outcome::escalated) return finding.action == Action::escalated;
    return result.ok() ? finding.action != Action::warned : finding.action == Action::rejected;
  };
  const auto found = std::ranges::find_if(result.findings, is_deciding);
  return found == result.findings.end() ? ""
                                        : fmt::format("{} {}: {}", name(found->action), found->path, found->message);
}

}  // namespace

bool results_differ(const runtime::CheckResult& previous, const runtime::CheckResult& current) {
  return previous.outcome != current.outcome || previous.posture != current.posture ||
         !is_same_value(previous.value, current.value);
}

std::string describe_difference(const runtime::CheckResult& previous, const runtime::CheckResult& current) {
  if (!previous.is_valid() && !current.is_valid() && previous.outcome != current.outcome)
    return current.outcome == Outcome::fallback ? "still refused, and now falls back"
                                                : "still refused, now with no fallback";
  const int severity_change = get_outcome_severity(current.outcome) - get_outcome_severity(previous.outcome);
  if (severity_change > 0) return "now " + describe_deciding_finding(current);
  if (severity_change < 0) return "no longer " + describe_deciding_finding(previous);
  if (previous.posture != current.posture)
    return fmt::format("was {}, and is now {}", name(previous.posture), name(current.posture));
  return describe_value_difference(previous.value, current.value);
}

}  // namespace gatelang::tooling
