#pragma once

#include <cstdint>

#include "replay/log_reader.hpp"

namespace gatelang::tooling {

/// A progress bar on standard error, if that is a terminal. It appears after 100 ms, and the destructor erases it.
class ProgressBar {
 public:
  /// `total_bytes` is 0 if it is not known.
  ProgressBar(bool is_requested, std::uint64_t total_bytes);
  ~ProgressBar();
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;

  void update(const Batch& batch);

 private:
  bool is_enabled_;
  std::uint64_t total_bytes_;
  std::int64_t last_draw_milliseconds_;
  bool is_drawn_ = false;
};

}  // namespace gatelang::tooling
