#pragma once

#include <string>
#include <vector>

#include "command.hpp"
#include "replay/log_entry.hpp"

namespace gatelang::cli {

/// The arguments of the commands that read logs.
class LogOptions {
 public:
  /// Appends LOG, `--field`, `--tool` and `--given`.
  std::vector<Argument> append_to(std::vector<Argument> arguments);

  const std::vector<std::string>& paths() const { return paths_; }
  const std::string& given_path() const { return given_path_; }
  tooling::LogFormat make_format() const;

 private:
  std::vector<std::string> paths_ = {"-"};
  std::string field_ = "content";
  std::string tool_;
  std::string given_path_;
};

}  // namespace gatelang::cli
