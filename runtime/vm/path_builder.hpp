#pragma once

// A run tracks no path. One is reconstructed from the call stack and the loop registers when a check fails.

#include <cstddef>
#include <string>

#include "vm/environment.hpp"

namespace gatelang::runtime {

/// The location of a value in the answer. See `Finding::path` and `Finding::field`.
struct JsonPath {
  std::string path;
  std::string field;
};

/// Selects a direct child of the value that an instruction checks.
struct ChildSegment {
  /// The child's key or index. If it is absent, the value itself is selected.
  Value key = {};
  /// The key comes from the rule file, not from the model, so it may appear in `JsonPath::field`.
  bool is_declared = false;
};

/// Overwrites `out`, reusing its capacity, with the path of `child` of the value that `instr` checks.
void build_path(JsonPath& out, const Program& program, const CallStack& stack, const Instruction& instr,
                ChildSegment child);

/// Returns the number of lists and objects that enclose the value that `instr` checks.
std::size_t compute_value_depth(const Program& program, const CallStack& stack, const Instruction& instr);

}  // namespace gatelang::runtime
