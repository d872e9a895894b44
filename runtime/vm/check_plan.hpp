#pragma once

// Plans: the tables that `check_record` and `check_list` run in place of the instructions that follow them. A plan only
// accepts a value that those instructions accept without a finding. For any other value, they run.

#include <cstdint>
#include <span>

#include "values/value.hpp"
#include "vm/instruction.hpp"
#include "vm/key_matcher.hpp"

namespace gatelang::runtime {

class JunkScanner;
class KeyTable;
class Pattern;
struct Range;

/// The checks of one scalar.
struct ScalarPlan {
  enum class Test : std::uint8_t {
    none,      ///< the kind decides
    text,      ///< `allows_blank`, the constraints and `scanner`
    member,    ///< `set`
    number,    ///< `range`
    ref,       ///< the table `operand`. It stores the row in the register `row`
    date,      ///< a valid date
    constant,  ///< no check: it loads the constant `operand` into the register `row`
  };

  Test test = Test::none;
  bool allows_blank = true;
  /// True if `range`, `pattern` or `format` applies to text.
  bool has_constraints = false;
  /// The kinds that can pass.
  KindMask kinds = 0;
  /// The subset of `kinds` that passes without the test, such as absent for an optional field.
  KindMask exempt_kinds = 0;
  /// The index of the field in its record.
  Register slot = 0;
  Register row = 0;
  std::uint32_t operand = Instruction::no_index;
  /// The bounds of a number, or of the count of code points in text.
  const Range* range = nullptr;
  const KeyTable* set = nullptr;
  const JunkScanner* scanner = nullptr;
  const Pattern* pattern = nullptr;
  bool (*format)(std::string_view) = nullptr;
  /// The first of the instructions that this plan replaces.
  const Instruction* start = nullptr;
};

struct FieldPlan {
  KeyMatcher matcher;
  /// The kinds that can pass. Every kind passes if the plan ends before this field's checks.
  KindMask kinds = complement_mask(0);
};

/// Replaces an `unpack` and the checks of scalars that follow it.
struct RecordPlan {
  std::span<const FieldPlan> fields = {};
  /// In the order of their instructions. A field whose kind decides has no entry.
  std::span<const ScalarPlan> tests = {};
  /// The first instruction that the plan does not replace.
  const Instruction* end = nullptr;
};

/// Replaces a loop that checks each element of a list: a scalar, or a record that has only scalars.
struct ListPlan {
  ScalarPlan scalar = {};
  /// The `unpack` of the elements, and its plan. If it is null, `scalar` applies instead.
  const Instruction* unpack = nullptr;
  RecordPlan record = {};
  /// The steps that one element is charged.
  std::uint32_t element_cost = 0;
};

}  // namespace gatelang::runtime
