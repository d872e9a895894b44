#include "inference/draft.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "format/format.hpp"
#include "gatelang/errors.hpp"
#include "gatelang/rules.hpp"
#include "inference/sample_run.hpp"
#include "inference/samples.hpp"
#include "inference/types.hpp"
#include "rendering/text_formatting.hpp"

namespace gatelang::tooling {
namespace {

std::string format_draft_summary(const Samples& samples, const InferredTypes& types, const SampleRunResult& run) {
  std::string out = fmt::format("Of {}, the draft accepts {}, repairs {} and refuses {}.\n",
                                format_count(samples.texts.size(), "answer"), format_thousands(run.accepted_count),
                                format_thousands(run.repaired_count),
                                format_thousands(samples.texts.size() - run.accepted_count - run.repaired_count));
  for (const auto& [reason, count] : run.rejected_counts)
    out += fmt::format("  {:>6}  {}\n", format_thousands(count), reason);
  if (std::ranges::any_of(run.rejected_counts, [](const auto& entry) { return entry.first.starts_with("junk"); })) {
    out += "If the text that is refused as junk is a fair answer here, write `junk off` on its field.\n";
  }
  if (samples.skipped_count > 0) {
    out += fmt::format("Skipped {} with no answer; the first is {}\n", format_count(samples.skipped_count, "line"),
                       samples.first_skipped);
  }
  if (types.rare_kind_count > 0) {
    out += fmt::format("It takes {}, marked \"in only\"; `--ignore-rare 5` treats such forms as faults.\n",
                       format_count(types.rare_kind_count, "rare form"));
  }
  return out;
}

}  // namespace

GuardDraft draft_guard(const std::vector<std::string>& paths, const LogFormat& format, std::string_view guard_name,
                       std::size_t rare_percent) {
  Samples samples;
  read_samples(samples, paths, format);
  const InferredTypes types =
      samples.values.empty() ? InferredTypes{{}, "text"} : infer_types(samples.values, rare_percent, samples.arena);
  const std::string rules = fmt::format(
      "# Drafted from {}, so it says what a model wrote, not yet what is right.\n"
      "# Add ranges and rules, check the sets, and run `gatelang lint`.\n\n"
      "{}guard {} v1 {{\noutput {}\n}}\n",
      format_count(samples.texts.size(), "saved answer"), types.declarations, guard_name, types.output);
  const SampleRunResult run = run_samples(Rules::compile(rules, "the draft").guard(), samples.texts);
  auto formatted = format_rule_file("the draft", rules + run.tests);
  if (!formatted) throw RuleError(formatted.error());
  return {std::move(*formatted), format_draft_summary(samples, types, run)};
}

}  // namespace gatelang::tooling
