#pragma once

#include <cstdint>
#include <span>

#include "memory/arena.hpp"
#include "memory/budget.hpp"
#include "text/padded_string.hpp"
#include "values/value.hpp"

namespace gatelang::runtime {

bool deep_equal(Value left, Value right, Budget& budget);
std::uint64_t deep_hash(Value value, Budget& budget);

/// JSON equality: numbers compare by value, and member order is ignored. Absent equals null, but a member whose value
/// is absent counts as missing.
inline bool equal(Value left, Value right, Budget& budget) {
  if (left.is(Kind::string) && right.is(Kind::string) && left.size() <= 64)
    return equal_strings(left.text(), right.text());
  if (left.is(Kind::integer) && right.is(Kind::integer)) return left.is_identical(right);
  return deep_equal(left, right, budget);
}

/// Equal values have equal hashes.
inline std::uint64_t hash(Value value, Budget& budget) {
  return value.is(Kind::string) && value.size() <= 64 ? hash_text(value.text()) : deep_hash(value, budget);
}

}  // namespace gatelang::runtime
