#pragma once

#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string>

namespace gatelang::runtime {

enum class LimitKind : std::uint8_t { size, depth, steps, memory, pattern, host_function };

/// A resource limit was exceeded. It is an exception, not a failed check, so that `else`, `||` and `??` cannot handle
/// it.
class LimitExceeded : public std::runtime_error {
 public:
  LimitExceeded(LimitKind kind, const std::string& message) : std::runtime_error(message), kind_(kind) {}
  LimitKind kind() const { return kind_; }

 private:
  LimitKind kind_;
};

/// A step counter with a limit. Callers charge before they do the work.
class Budget {
 public:
  static constexpr std::size_t bytes_per_step = 16;

  explicit Budget(std::uint64_t max_steps = UINT64_MAX) : remaining_steps_(max_steps), max_steps_(max_steps) {}

  void charge(std::uint64_t steps) {
    if (steps > remaining_steps_) [[unlikely]] {
      throw_limit_exceeded();
    }
    remaining_steps_ -= steps;
  }
  void charge_bytes(std::size_t bytes) { charge(1 + bytes / bytes_per_step); }
  std::uint64_t get_remaining_steps() const { return remaining_steps_; }

 private:
  [[noreturn, gnu::cold, gnu::noinline]] void throw_limit_exceeded() {
    remaining_steps_ = 0;
    throw LimitExceeded(LimitKind::steps, "step limit exceeded: more than " + std::to_string(max_steps_) + " steps");
  }

  std::uint64_t remaining_steps_;
  std::uint64_t max_steps_;
};

}  // namespace gatelang::runtime
