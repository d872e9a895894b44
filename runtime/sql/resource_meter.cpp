#include "sql/resource_meter.hpp"

#include <fmt/format.h>
#include <private_sqlite.h>

#include <cstdlib>
#include <ctime>
#include <mutex>
#include <utility>

#include "memory/budget.hpp"

namespace gatelang::runtime::sql {
namespace {

constexpr int instructions_per_callback = 200;
/// One instruction, such as a search in a long string, can cost far more than one step.
constexpr double max_seconds_per_step = 2e-7;
constexpr double min_time_limit_seconds = 0.1;

thread_local ResourceMeter* active_meter = nullptr;

/// Each block is preceded by its size.
using BlockHeader = std::int64_t;

BlockHeader* get_header(void* block) { return block == nullptr ? nullptr : static_cast<BlockHeader*>(block) - 1; }
int get_block_size(void* block) { return block == nullptr ? 0 : static_cast<int>(*get_header(block)); }

double read_thread_seconds() {
  std::timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) / 1e9;
}

double compute_time_limit(std::uint64_t max_steps) {
  return min_time_limit_seconds + static_cast<double>(max_steps) * max_seconds_per_step;
}

}  // namespace

ResourceMeter::ResourceMeter(std::uint64_t max_steps, std::uint64_t max_bytes)
    : max_steps_(max_steps), max_bytes_(max_bytes) {
  active_meter = this;
}

ResourceMeter::~ResourceMeter() { active_meter = nullptr; }

void ResourceMeter::initialize_library() {
  static std::once_flag is_initialized;
  std::call_once(is_initialized, [] {
    sqlite3_mem_methods methods{.xMalloc = [](int size) { return reallocate_block(nullptr, size); },
                                .xFree = free_block,
                                .xRealloc = reallocate_block,
                                .xSize = get_block_size,
                                .xRoundup = [](int size) { return (size + 7) & ~7; },
                                .xInit = [](void*) { return SQLITE_OK; },
                                .xShutdown = [](void*) {},
                                .pAppData = nullptr};
    sqlite3_config(SQLITE_CONFIG_MALLOC, &methods);
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
    // By default each temporary table allocates 20 pages in advance, which would be charged to the query.
    sqlite3_config(SQLITE_CONFIG_PAGECACHE, nullptr, 0, 0);
    sqlite3_initialize();
  });
}

void ResourceMeter::monitor_connection(sqlite3* connection) {
  sqlite3_progress_handler(connection, instructions_per_callback, handle_progress, nullptr);
}

void* ResourceMeter::reallocate_block(void* block, int size) {
  if (active_meter != nullptr && !active_meter->charge_bytes(size - get_block_size(block))) return nullptr;
  auto* header = static_cast<BlockHeader*>(std::realloc(get_header(block), sizeof(BlockHeader) + size));
  if (header == nullptr) return nullptr;
  *header = size;
  return header + 1;
}

void ResourceMeter::free_block(void* block) {
  if (active_meter != nullptr) active_meter->used_bytes_ -= get_block_size(block);
  std::free(get_header(block));
}

int ResourceMeter::handle_progress(void*) {
  ResourceMeter* meter = active_meter;
  if (meter == nullptr) return 0;
  if (!meter->charge_steps(instructions_per_callback)) return 1;
  const double now = read_thread_seconds();
  if (!meter->start_seconds_) meter->start_seconds_ = now;
  if (now - *meter->start_seconds_ > compute_time_limit(meter->max_steps_)) meter->exceeded_limit_ = Limit::time;
  return meter->exceeded_limit_ ? 1 : 0;
}

bool ResourceMeter::charge_steps(std::uint64_t steps) {
  if (!exceeded_limit_ && steps > max_steps_ - used_steps_) exceeded_limit_ = Limit::steps;
  if (!exceeded_limit_) used_steps_ += steps;
  return !exceeded_limit_;
}

// Allocation also costs steps, which bounds the parser and the planner: neither calls the progress handler.
bool ResourceMeter::charge_bytes(std::int64_t byte_count) {
  if (byte_count > 0 && !charge_steps(1 + static_cast<std::uint64_t>(byte_count) / Budget::bytes_per_step))
    return false;
  if (std::cmp_greater(used_bytes_ + byte_count, max_bytes_)) {
    exceeded_limit_ = Limit::memory;
    return false;
  }
  used_bytes_ += byte_count;
  return true;
}

std::optional<Error> ResourceMeter::get_limit_error() const {
  if (!exceeded_limit_) return {};
  switch (*exceeded_limit_) {
    case Limit::steps:
      return Error{FailureCode::steps,
                   fmt::format("the SQL did not finish within {} steps (limits.steps)", max_steps_)};
    case Limit::memory:
      return Error{FailureCode::memory, fmt::format("the SQL needs more than {} bytes (limits.memory)", max_bytes_)};
    case Limit::time:
      return Error{FailureCode::steps,
                   fmt::format("the SQL did not finish within {:.1f} s of processor time (limits.steps)",
                               compute_time_limit(max_steps_))};
  }
  std::unreachable();
}

}  // namespace gatelang::runtime::sql
