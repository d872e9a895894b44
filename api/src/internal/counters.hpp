#pragma once

#include <mutex>
#include <stdexcept>

#include "gatelang/counters.hpp"
#include "gatelang/errors.hpp"
#include "metrics/counter_set.hpp"

namespace gatelang {

struct Counters::Data {
  std::mutex mutex;
  runtime::CounterSet counter_set;

  runtime::CounterSet snapshot() {
    const std::scoped_lock lock(mutex);
    return counter_set;
  }
};

/// Rethrows the standard exceptions of the runtime's ladder and metrics code as Error.
template <class Operation>
auto translate_exceptions(Operation operation) {
  try {
    return operation();
  } catch (const std::logic_error& error) {
    throw Error(error.what());
  } catch (const std::overflow_error& error) {
    throw Error(error.what());
  }
}

}  // namespace gatelang
