#include "reports/replay_files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "gatelang/errors.hpp"
#include "io/files.hpp"
#include "reports/replay_report.hpp"
#include "text/ascii.hpp"

namespace gatelang::tooling {
namespace {

bool has_content(const OutputFile& output) { return get_file_size(output.get_target_path()) > 0; }

/// Returns true if the file starts like HTML, or has an HTML extension and does not start like a log.
bool is_html_file(const std::filesystem::path& path) {
  const std::string content = read_file_prefix(path, 0);
  const std::string_view start = runtime::ascii::trim_start(content);
  for (const std::string_view prefix : {"<!doctype html", "<html"}) {
    if (runtime::ascii::equals_ignoring_case(start.substr(0, prefix.size()), prefix)) return true;
  }
  return (path.extension() == ".html" || path.extension() == ".htm") && !start.starts_with('{') &&
         !start.starts_with('[');
}

}  // namespace

ReplayFiles::ReplayFiles(const Options& options, const std::vector<std::string>& input_paths) {
  const auto open_output = [&](std::optional<OutputFile>& output, std::string_view option, const std::string& path) {
    if (path.empty()) return;
    if (std::ranges::any_of(input_paths, [&](const std::string& input) { return is_same_file(input, path); })) {
      throw Error(
          fmt::format("{} will not overwrite {}, which is an input of this command", option, get_display_name(path)));
    }
    output.emplace(path);
  };
  open_output(rejected_file_, "--rejected", options.rejected_path);
  open_output(html_file_, "--html", options.html_path);
  if (html_file_ && rejected_file_ && !html_file_->get_target_path().empty() &&
      html_file_->get_target_path() == rejected_file_->get_target_path()) {
    throw Error(fmt::format("--html and --rejected both name {}", get_display_name(options.html_path)));
  }
  // If a shell expands `--rejected logs/*.jsonl` or `--html logs/*.jsonl`, the option's value is the first log.
  if (rejected_file_ && !options.force && has_content(*rejected_file_)) {
    throw Error(fmt::format("--rejected will not overwrite {}, which is not empty; pass --force to replace it",
                            get_display_name(options.rejected_path)));
  }
  if (html_file_ && has_content(*html_file_) && !is_html_file(html_file_->get_target_path())) {
    throw Error(
        fmt::format("--html will not overwrite {}, which is not an HTML file", get_display_name(options.html_path)));
  }
}

void ReplayFiles::append_rejected_lines(std::string_view lines) {
  if (rejected_file_) rejected_file_->write_and_flush(lines);
}

void ReplayFiles::commit(const ReplaySummary& summary) {
  if (html_file_) html_file_->write_and_flush(format_html_report(summary));
  if (rejected_file_) rejected_file_->commit();
  if (html_file_) html_file_->commit();
}

}  // namespace gatelang::tooling
