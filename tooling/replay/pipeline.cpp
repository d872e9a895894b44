#include "replay/pipeline.hpp"

#include <algorithm>
#include <condition_variable>
#include <exception>
#include <map>
#include <memory>
#include <mutex>
#include <system_error>
#include <thread>
#include <vector>

#ifdef __GLIBC__
#include <malloc.h>
#endif

namespace gatelang::tooling {
namespace {

/// Reading pauses while this many bytes of input and output are not yet delivered.
constexpr std::size_t max_in_flight_bytes = 4 << 20;
/// A larger work item is freed instead of reused.
constexpr std::size_t max_reusable_item_bytes = 1 << 20;

std::size_t get_input_bytes(const WorkItem& item) {
  return std::max(item.batch.bytes.text().size(), LogReader::batch_bytes);
}
std::size_t get_output_bytes(const WorkItem& item) { return item.results.size() + item.rejected_lines.size(); }

/// Every worker reads a batch, processes it, and delivers the finished items that are next in order.
class Pipeline {
 public:
  Pipeline(LogReader& log, std::size_t worker_count, const PipelineStages& stages)
      : log_(log), stages_(stages), worker_count_(worker_count) {}

  void run_worker(std::size_t worker_index) noexcept {
    try {
      while (std::optional<SequencedItem> sequenced = read_next_item()) {
        stages_.process(*sequenced->item, worker_index);
        if (!submit_result(std::move(*sequenced), worker_index)) return;
      }
    } catch (...) {
      const std::lock_guard lock(state_mutex_);
      if (!error_) error_ = std::current_exception();
      capacity_available_.notify_all();
    }
  }

  void rethrow_error() const {
    if (error_) std::rethrow_exception(error_);
    if (read_error_) std::rethrow_exception(read_error_);
  }

 private:
  struct SequencedItem {
    std::uint64_t sequence_number;
    std::unique_ptr<WorkItem> item;
  };

  std::optional<SequencedItem> read_next_item() {
    const std::lock_guard reader_lock(reader_mutex_);
    std::unique_ptr<WorkItem> item = wait_for_capacity();
    if (!item || read_error_) return std::nullopt;
    try {
      if (!log_.read_batch(item->batch)) return std::nullopt;
    } catch (...) {
      // Earlier batches are still delivered, so the output does not depend on the number of workers.
      read_error_ = std::current_exception();
      return std::nullopt;
    }
    const std::lock_guard lock(state_mutex_);
    in_flight_bytes_ += get_input_bytes(*item);
    return SequencedItem{read_count_++, std::move(item)};
  }

  /// Returns an empty work item, or null if another worker has failed.
  std::unique_ptr<WorkItem> wait_for_capacity() {
    std::unique_lock lock(state_mutex_);
    capacity_available_.wait(lock, [&] { return error_ || in_flight_bytes_ < max_in_flight_bytes; });
    if (error_) return nullptr;
    if (free_items_.empty()) return std::make_unique<WorkItem>();
    std::unique_ptr<WorkItem> item = std::move(free_items_.back());
    free_items_.pop_back();
    return item;
  }

  /// Returns false if this worker should exit.
  bool submit_result(SequencedItem sequenced, std::size_t worker_index) {
    std::unique_lock lock(state_mutex_);
    // A thread retains scratch memory for its longest line, so long lines reduce the number of threads.
    const bool should_retire =
        worker_index > 1 &&
        get_input_bytes(*sequenced.item) + get_output_bytes(*sequenced.item) > 2 * max_in_flight_bytes / worker_count_;
    if (should_retire) --worker_count_;
    in_flight_bytes_ += get_output_bytes(*sequenced.item);
    finished_items_.emplace(sequenced.sequence_number, std::move(sequenced.item));
    // Only the worker that extracts the next item can increment `delivered_count_`, so deliveries never overlap.
    while (auto next = finished_items_.extract(delivered_count_)) {
      lock.unlock();
      stages_.deliver(*next.mapped());
      lock.lock();
      ++delivered_count_;
      recycle_item(std::move(next.mapped()));
    }
    return !should_retire;
  }

  void recycle_item(std::unique_ptr<WorkItem> item) {
    const std::size_t byte_count = get_input_bytes(*item) + get_output_bytes(*item);
    in_flight_bytes_ -= byte_count;
    capacity_available_.notify_all();
    const bool had_oversized_line = item->batch.records.front().discarded_byte_count > 0;
    if (byte_count > max_reusable_item_bytes || had_oversized_line || free_items_.size() > worker_count_) return;
    item->results.clear();
    item->rejected_lines.clear();
    free_items_.push_back(std::move(item));
  }

  std::mutex reader_mutex_;
  LogReader& log_;
  std::uint64_t read_count_ = 0;
  std::exception_ptr read_error_;

  const PipelineStages& stages_;

  std::mutex state_mutex_;
  std::condition_variable capacity_available_;
  std::size_t worker_count_;
  std::size_t in_flight_bytes_ = 0;
  std::uint64_t delivered_count_ = 0;
  std::map<std::uint64_t, std::unique_ptr<WorkItem>> finished_items_;
  std::vector<std::unique_ptr<WorkItem>> free_items_;
  std::exception_ptr error_;
};

}  // namespace

std::size_t clamp_worker_count(std::size_t requested_count) {
  // The minimum covers waits for input. Above the maximum, the workers only contend for the single reader.
  return std::min(requested_count, std::clamp<std::size_t>(std::thread::hardware_concurrency(), 4, 32));
}

void limit_heap_retention() {
#ifdef __GLIBC__
  // By default glibc raises these thresholds dynamically, and each thread then retains the memory of its longest line.
  ::mallopt(M_MMAP_THRESHOLD, max_in_flight_bytes);
  ::mallopt(M_TRIM_THRESHOLD, max_in_flight_bytes);
#endif
}

void run_pipeline(LogReader& log, std::size_t worker_count, const PipelineStages& stages) {
  Pipeline pipeline(log, worker_count, stages);
  std::vector<std::thread> threads;
  threads.reserve(worker_count);
  try {
    for (std::size_t worker_index = 1; worker_index < worker_count; ++worker_index)
      threads.emplace_back(&Pipeline::run_worker, &pipeline, worker_index);
  } catch (const std::system_error&) {
    // The threads that did start do all the work.
  }
  pipeline.run_worker(0);
  for (std::thread& thread : threads) thread.join();
  pipeline.rethrow_error();
}

}  // namespace gatelang::tooling
