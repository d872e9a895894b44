#pragma once

#include <cstdint>

#include "ir/compilation_unit.hpp"
#include "results/check_result.hpp"

namespace gatelang::tooling {

/// The rows of `one per` lists, and how many of them `fill` added.
struct RowCounts {
  void add(const RowCounts& addend) {
    total += addend.total;
    filled += addend.filled;
  }

  std::uint64_t total = 0;
  std::uint64_t filled = 0;
};

/// Returns true if the output of `guard` has a `one per` list with a `fill`.
bool can_fill_rows(const lang::GuardDeclaration& guard);
/// Counts the rows in the value of a usable result. An omitted finding counts as a filled row, since it may be one.
RowCounts count_rows(const lang::GuardDeclaration& guard, const runtime::CheckResult& result);

}  // namespace gatelang::tooling
