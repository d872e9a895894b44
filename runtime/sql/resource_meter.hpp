#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "results/failure_code.hpp"

struct sqlite3;

namespace gatelang::runtime::sql {

struct Error {
  FailureCode code;
  std::string message;
};

/// While it exists, it limits the instructions, the heap and the processor time that SQLite uses on this thread. Past a
/// limit, SQLite's allocations fail and its statements are interrupted.
class ResourceMeter {
 public:
  ResourceMeter(std::uint64_t max_steps, std::uint64_t max_bytes);
  ~ResourceMeter();
  ResourceMeter(const ResourceMeter&) = delete;
  ResourceMeter& operator=(const ResourceMeter&) = delete;

  /// Installs the allocator and initialises SQLite, once for the process.
  static void initialize_library();
  /// Installs the progress handler of `connection`.
  static void monitor_connection(sqlite3* connection);

  /// At most `max_steps`.
  std::uint64_t get_used_steps() const { return used_steps_; }
  /// Returns the first limit that was exceeded, if any.
  std::optional<Error> get_limit_error() const;

 private:
  enum class Limit : std::uint8_t { steps, memory, time };

  static void* reallocate_block(void* block, int size);
  static void free_block(void* block);
  static int handle_progress(void*);
  bool charge_steps(std::uint64_t steps);
  bool charge_bytes(std::int64_t byte_count);

  std::uint64_t max_steps_;
  std::uint64_t max_bytes_;
  std::uint64_t used_steps_ = 0;
  /// The growth of the heap. It is negative if SQLite freed blocks that it allocated earlier.
  std::int64_t used_bytes_ = 0;
  /// Read on the first progress callback, which a short query never reaches.
  std::optional<double> start_seconds_;
  std::optional<Limit> exceeded_limit_;
};

}  // namespace gatelang::runtime::sql
