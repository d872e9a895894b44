#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/output_file.hpp"
#include "reports/replay_summary.hpp"

namespace gatelang::tooling {

/// The files that a replay writes: the HTML report and the copy of the rejected lines.
class ReplayFiles {
 public:
  struct Options {
    /// An empty path disables that output.
    std::string html_path;
    std::string rejected_path;
    /// Allows `rejected_path` to be a non-empty file.
    bool force = false;
  };

  /// Opens the files. Throws Error if one would replace any of `input_paths`, the other output, or a file that may be a
  /// log.
  ReplayFiles(const Options& options, const std::vector<std::string>& input_paths);

  void append_rejected_lines(std::string_view lines);
  /// Writes the HTML report, and replaces the target files.
  void commit(const ReplaySummary& summary);

 private:
  std::optional<OutputFile> html_file_;
  std::optional<OutputFile> rejected_file_;
};

}  // namespace gatelang::tooling
