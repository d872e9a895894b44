#pragma once

// The tables that the text and HTML reports share.

#include <cstdint>
#include <string>
#include <vector>

#include "rendering/terminal.hpp"
#include "reports/replay_summary.hpp"

namespace gatelang::tooling {

/// A stacked bar. `parts` is indexed by the Outcome whose color each part has.
struct Bar {
  OutcomeCounts parts;
  std::uint64_t total;
};

struct Section {
  std::string title;
  /// Its cells have no control characters.
  Table table;
  /// One for each row, or empty.
  std::vector<Bar> bars = {};
  /// The example lines of each row, separated by newlines, or empty.
  std::vector<std::string> examples = {};
  /// A footnote, such as the number of omitted rows.
  std::string note = {};
};

/// Returns, for example, `order v3: 1,000 answers, 97.5% usable`.
std::string format_headline(const ReplaySummary& summary);
/// Returns the non-empty sections. A list of findings or checks is truncated to `max_rows`.
std::vector<Section> make_sections(const ReplaySummary& summary, std::size_t max_rows);

}  // namespace gatelang::tooling
