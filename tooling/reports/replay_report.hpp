#pragma once

// The text, JSON and HTML reports of a replay. None depends on the time or on the number of threads.

#include <string>

#include "rendering/terminal.hpp"
#include "reports/replay_summary.hpp"

namespace gatelang::tooling {

std::string format_text_report(const ReplaySummary& summary, const Styler& styler);
/// Returns the broken lines and the missed thresholds, for a run that does not print the text report.
std::string format_replay_warnings(const ReplaySummary& summary);
std::string format_json_report(const ReplaySummary& summary);
/// Returns a self-contained page with no script.
std::string format_html_report(const ReplaySummary& summary);

}  // namespace gatelang::tooling
