#pragma once

#include <array>
#include <cstddef>
#include <string_view>

#include "regex/ast.hpp"

namespace gatelang::runtime::patterns {

/// Bounds how far an automaton reads past the end of a match, to rule out a match of higher priority. For `a*b|a`, that
/// is the whole run of `a`.
class ScanBound {
 public:
  explicit ScanBound(const RegexAst& ast);

  /// Returns an upper bound of the bytes that a search reads of `rest`, the text after its match.
  std::size_t count_scanned_bytes(std::string_view rest) const;

 private:
  /// The bytes that some unbounded repeat, and some part of the pattern, can match.
  std::array<bool, 256> is_repeatable_ = {};
  std::array<bool, 256> is_matchable_ = {};
  /// The most code points that a match has outside its unbounded repeats.
  std::size_t max_fixed_count_;
};

}  // namespace gatelang::runtime::patterns
