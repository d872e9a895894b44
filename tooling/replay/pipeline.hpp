#pragma once

#include <cstddef>
#include <functional>
#include <string>

#include "replay/log_reader.hpp"

namespace gatelang::tooling {

/// A batch and its output, which is delivered in log order.
struct WorkItem {
  Batch batch;
  std::string results;
  std::string rejected_lines;
};

struct PipelineStages {
  /// Runs concurrently. `worker_index` identifies the thread, which receives its items in log order.
  std::function<void(WorkItem& item, std::size_t worker_index)> process;
  /// Runs on one thread at a time, in the log's order.
  std::function<void(const WorkItem& item)> deliver;
};

/// Limits `requested_count` to the number of threads above which memory use grows and speed does not.
std::size_t clamp_worker_count(std::size_t requested_count);

/// Makes the allocator return the memory of long lines. It affects the whole process, so only the command calls it.
void limit_heap_retention();

/// Passes every batch of `log` through `stages`, with a bounded number of bytes in flight. Rethrows the first
/// exception.
void run_pipeline(LogReader& log, std::size_t worker_count, const PipelineStages& stages);

}  // namespace gatelang::tooling
