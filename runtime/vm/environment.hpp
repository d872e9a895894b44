#pragma once

// The state of a run that the machine shares with its finding recorder.

#include <cstddef>
#include <memory>
#include <optional>
#include <vector>

#include "gatelang/limits.hpp"
#include "junk/answer_index.hpp"
#include "memory/budget.hpp"
#include "results/check_result.hpp"
#include "values/value_index.hpp"
#include "vm/program.hpp"

namespace gatelang::runtime {

class FoldedSourceCache;
struct RunSourceCache;

/// The rows of a TableSpec. `rows[n]` is the row whose id has the index `n` in `ids`.
struct IndexedTable {
  ValueIndex ids;
  const Value* rows = nullptr;
};

/// The host's data after a guard has checked and indexed it. The arrays parallel `Program::givens` and `tables`.
struct PreparedGivens {
  Value* givens = nullptr;
  IndexedTable* tables = nullptr;
  /// The sources of quotes, if the data is prepared for many answers; otherwise null.
  FoldedSourceCache* folded_sources = nullptr;
};

/// The inputs and outputs of one run.
struct Environment {
  const Program* program = nullptr;
  Arena* arena = nullptr;
  const Limits* limits = nullptr;
  Budget budget = Budget();
  PreparedGivens prepared = {};
  /// Receives the findings. It may be null if the code records none.
  CheckResult* result = nullptr;
  /// A fixed date, or empty to use the system clock.
  std::optional<Days> today = {};
  /// Created by the first quote of a run.
  std::shared_ptr<RunSourceCache> folded_sources = {};
  /// The junk candidates of the answer's text.
  AnswerIndex answer_index = {};
};

struct CallStack {
  /// A suspended caller.
  struct Frame {
    const Instruction* call;
    /// The index in `registers` of the caller's register 0.
    std::size_t base;
  };

  std::vector<Value> registers;
  /// Register 0 of the running procedure.
  Value* current = nullptr;
  std::vector<Frame> frames;
};

}  // namespace gatelang::runtime
