#include "reports/replay_setup.hpp"

#include "gatelang/errors.hpp"
#include "ir/compilation_unit.hpp"
#include "source/diagnostics.hpp"

namespace gatelang::tooling {

void configure_replay(ReplayOptions& options, const Thresholds& thresholds, const std::vector<std::string>& prices) {
  const Guard& guard = options.current.guard;
  const lang::GuardDeclaration& declaration = *HandleAccess::get_data(guard)->declaration;
  options.counts_rows = !thresholds.max_filled.empty();
  if (options.counts_rows && !can_fill_rows(declaration))
    throw Error("--max-filled needs a `one per` list with a `fill`, and guard " + lang::quote_code(guard.name()) +
                " has none");
  if (declaration.ladder) options.pricing.add_ladder_prices(*declaration.ladder);
  for (const std::string& price : prices) options.pricing.add_price(price);
  summarize_replay(ReplayStatistics(), options, thresholds);
}

ReplaySummary summarize_replay(const ReplayStatistics& statistics, const ReplayOptions& options,
                               const Thresholds& thresholds) {
  ReplaySummary summary(statistics, options.current.guard, options.previous.has_value());
  summary.group_field = options.group_field;
  summary.thresholds = evaluate_thresholds(thresholds, summary);
  return summary;
}

}  // namespace gatelang::tooling
