#pragma once

// Releases the GIL during native work, and reacquires it for callbacks.

#include <nanobind/nanobind.h>
#include <unistd.h>

#include <cstddef>
#include <utility>

namespace gatelang::python {

/// For a smaller input, releasing and reacquiring the GIL costs more than the check.
inline constexpr std::size_t min_bytes_to_release_gil = 16 << 10;

/// At shutdown, Python terminates a daemon thread that requests the GIL by unwinding its stack, which would run our
/// destructors without the GIL. Such a thread blocks here until the process exits instead.
template <class Function>
auto enter_python(Function function) noexcept {
  try {
    return function();
  } catch (...) {
    for (;;) pause();
  }
}

/// Acquires or releases the GIL for the scope's lifetime. Scopes can be nested.
class GilScope {
 public:
  static GilScope acquire() { return GilScope(true); }
  static GilScope release(bool should_release = true) { return should_release ? GilScope(false) : GilScope(); }

  GilScope(const GilScope&) = delete;
  ~GilScope() {
    if (toggled_) toggle();
  }

 private:
  GilScope() = default;
  explicit GilScope(bool should_hold) : toggled_(should_hold != (saved_thread_state == nullptr)) {
    if (toggled_) toggle();
  }

  static void toggle() {
    if (saved_thread_state == nullptr) {
      saved_thread_state = PyEval_SaveThread();
    } else {
      enter_python([] { PyEval_RestoreThread(std::exchange(saved_thread_state, nullptr)); });
    }
  }

  static inline thread_local PyThreadState* saved_thread_state = nullptr;
  bool toggled_ = false;
};

/// Runs `operation`, which must not touch Python objects, with the GIL released.
template <class Operation>
decltype(auto) run_without_gil(Operation operation) {
  const GilScope gil = GilScope::release();
  return operation();
}

/// Runs `operation`, which must not touch Python objects, and releases the GIL if its input of `bytes` is large.
template <class Operation>
decltype(auto) run_without_gil_if_large(std::size_t bytes, Operation operation) {
  const GilScope gil = GilScope::release(bytes >= min_bytes_to_release_gil);
  return operation();
}

}  // namespace gatelang::python
