#include "reports/thresholds.hpp"

#include <fmt/format.h>

#include <optional>
#include <stdexcept>

#include "gatelang/errors.hpp"
#include "rendering/text_formatting.hpp"
#include "source/diagnostics.hpp"

namespace gatelang::tooling {
namespace {

/// Uses Money as an exact decimal, so that 19 of 20 meets 95%.
std::optional<Money> parse_decimal(std::string_view text) {
  try {
    return Money::parse(text);
  } catch (const std::invalid_argument&) {
    return std::nullopt;
  }
}

/// Returns true if `part / total` meets `limit`, the share that is the argument of the `--min-` or `--max-` `option`.
bool meets_share(std::string_view option, std::string_view limit, std::uint64_t part, std::uint64_t total) {
  const bool is_percent = limit.ends_with('%');
  const Money scale = Money::parse(is_percent ? "100" : "1");
  const std::optional<Money> share = parse_decimal(limit.substr(0, limit.size() - (is_percent ? 1 : 0)));
  if (!share || *share > scale)
    throw Error(
        fmt::format("{} must be a share from 0 to 100%, such as 95% or 0.95, got {}", option, lang::quote_code(limit)));
  return total > 0 && (option.starts_with("--min-") ? scale * part >= *share * total : scale * part <= *share * total);
}

std::string describe_share(std::uint64_t part, std::uint64_t total, std::string_view noun, std::string_view adjective) {
  return fmt::format("{} of {} {} ({})", format_thousands(part), format_count(total, noun), adjective,
                     format_percent(part, total));
}

ThresholdResult evaluate_share_threshold(std::string_view option, std::string_view limit, std::uint64_t part,
                                         const ReplaySummary& summary, std::string_view adjective) {
  // Broken lines would make a maximum easier to meet, so only a minimum counts them.
  const std::uint64_t broken_count = option.starts_with("--min-") ? summary.statistics.broken_lines.count : 0;
  const std::uint64_t total = summary.overall.count_answers() + broken_count;
  std::string message = total == 0 ? "the log has no answers"
                                   : describe_share(part, total, broken_count > 0 ? "line" : "answer", adjective);
  if (broken_count > 0) message += ", counting " + format_count(broken_count, "broken line");
  return {fmt::format("{} {}", option, limit), meets_share(option, limit, part, total), message};
}

ThresholdResult evaluate_fill_threshold(std::string_view maximum, const RowCounts& rows) {
  return {fmt::format("--max-filled {}", maximum), meets_share("--max-filled", maximum, rows.filled, rows.total),
          rows.total == 0 ? "no usable answer has a row" : describe_share(rows.filled, rows.total, "row", "filled")};
}

ThresholdResult evaluate_cost_threshold(std::string_view maximum, const ReplaySummary& summary) {
  const ModelStatistics& overall = summary.overall;
  const std::optional<Money> limit = parse_decimal(maximum);
  if (!limit) throw Error("--max-cost must be an amount such as 0.002, got " + lang::quote_code(maximum));
  const std::string setting = fmt::format("--max-cost {}", maximum);
  if (overall.count_usable() == 0) return {setting, false, "no answer is usable"};
  // A failed call may be free, but a usable answer with no cost means that the total is incomplete.
  if (const std::uint64_t unpriced_count = summary.statistics.unpriced_usable_count; unpriced_count > 0) {
    return {setting, false, fmt::format("the cost of {} is not known", format_count(unpriced_count, "usable answer"))};
  }
  const std::optional<Money> cost = overall.compute_cost_per_usable();
  return {setting, *cost <= *limit, "a usable answer costs " + cost->text()};
}

}  // namespace

std::vector<ThresholdResult> evaluate_thresholds(const Thresholds& thresholds, const ReplaySummary& summary) {
  const auto& [min_ok, min_accepted, max_escalated, max_filled, max_cost, max_broken, max_changed] = thresholds;
  std::vector<ThresholdResult> results;
  const auto add_share = [&](const char* option, std::string_view limit, std::uint64_t count, const char* adjective) {
    if (!limit.empty()) results.push_back(evaluate_share_threshold(option, limit, count, summary, adjective));
  };
  const auto add_count = [&](const char* option, std::size_t maximum, std::uint64_t count, const char* noun) {
    if (maximum == Thresholds::no_limit) return;
    results.push_back({fmt::format("{} {}", option, maximum), count <= maximum, format_count(count, noun)});
  };
  add_share("--min-ok", min_ok, summary.overall.count_usable(), "usable");
  add_share("--min-accepted", min_accepted, summary.overall.count_outcome(Outcome::accepted), "accepted");
  add_share("--max-escalated", max_escalated, summary.overall.count_outcome(Outcome::escalated), "escalated");
  if (!max_filled.empty()) results.push_back(evaluate_fill_threshold(max_filled, summary.statistics.rows));
  if (!max_cost.empty()) results.push_back(evaluate_cost_threshold(max_cost, summary));
  add_count("--max-broken", max_broken, summary.statistics.broken_lines.count, "broken line");
  if (max_changed != Thresholds::no_limit && !summary.has_comparison)
    throw Error("--max-changed needs --against OLD_RULES");
  add_count("--max-changed", max_changed, summary.count_changed(), "changed answer");
  return results;
}

}  // namespace gatelang::tooling
