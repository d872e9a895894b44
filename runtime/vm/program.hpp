#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "gatelang/outcome.hpp"
#include "junk/scanner.hpp"
#include "memory/arena.hpp"
#include "regex/pattern.hpp"
#include "results/failure_code.hpp"
#include "values/value.hpp"
#include "vm/builtin.hpp"
#include "vm/check_plan.hpp"
#include "vm/formula_validator.hpp"
#include "vm/instruction.hpp"
#include "vm/key_table.hpp"

namespace gatelang::runtime {

class StringValidator;

struct Procedure {
  std::string_view name;
  std::uint32_t entry = 0;
  /// The instruction count, including the recovery code.
  std::uint32_t size = 0;
  std::uint32_t register_count = 1;
  /// The number of steps that a call is charged: the instruction count without the recovery code.
  std::uint32_t cost = 0;
};

/// Inclusive bounds; an open end is absent.
struct Range {
  Value low;
  Value high;
  /// Fast path: every integer from `low_integer` to `high_integer` is inside the range.
  std::int64_t low_integer = INT64_MIN;
  std::int64_t high_integer = INT64_MAX;

  static Range from_bounds(Value low, Value high);
  /// Fast path. Returns true only if `integer` is inside the range; false if a bound is not an integer.
  bool contains_integer(std::int64_t integer) const { return integer >= low_integer && integer <= high_integer; }
  /// Fast path. Returns true only if `decimal` is inside the range. Returns false, meaning "unknown", if its exponent
  /// is outside -18..0 or a bound is not an integer.
  bool contains_decimal_fast(Value decimal) const {
    static constexpr auto scales = [] {
      std::array<std::int64_t, 19> powers{1};
      for (std::size_t index = 1; index < powers.size(); ++index) powers[index] = powers[index - 1] * 10;
      return powers;
    }();
    const auto decimal_places = 0U - static_cast<std::uint32_t>(decimal.exponent());
    if (decimal_places >= std::size(scales)) return false;
    const __int128_t scale = scales[decimal_places];
    return decimal.as_integer() >= low_integer * scale && decimal.as_integer() <= high_integer * scale;
  }
  /// Returns text such as `1..9` or `0..`.
  std::string to_string() const;
};

/// True for a decimal whose exponent is so large that its value may exceed the range of a double.
inline bool has_large_exponent(Value value) {
  // A mantissa has at most 19 digits, and 1e308 is finite.
  constexpr std::int32_t max_safe_exponent = 308 - 19;
  return value.is(Kind::decimal) && value.exponent() > max_safe_exponent;
}

struct LinkedBuiltin {
  const Builtin* builtin;
  /// The kinds that each parameter accepts.
  std::array<KindMask, Builtin::max_parameters> parameter_kinds;

  static LinkedBuiltin from_builtin(const Builtin* builtin);
};

/// Describes a list in the given data in which ids are looked up.
struct TableSpec {
  /// The field that identifies a row; absent if the rows are the ids.
  Value key;
  Register key_slot = 0;
  /// The source text of the list expression.
  std::string_view source;
};

/// One segment of the path from a procedure's argument to a value nested within it.
struct PathSegment {
  const PathSegment* parent = nullptr;
  /// A field's name, or absent for the current element of the loop in `loop`.
  Value key;
  Register loop = 0;
};

/// The static part of an instruction's failures and findings. It is read only when one is recorded.
struct DiagnosticInfo {
  const PathSegment* path = nullptr;
  std::string_view file;
  std::uint32_t line = 0;
  Gate gate = Gate::schema;
  /// The code of a `fail` or of an evaluation error, such as a rule's name. Type checks supply their own codes.
  FindingCode code = {};
  /// What was expected, such as `an int`, or the expression that is being evaluated.
  std::string_view subject = {};
  /// For `fail`: the text before, between and after the quoted values.
  std::span<const std::string_view> message_parts = {};
  /// The JSON Schema keyword that the instruction checks. If it is set, it replaces the code; for an absent value the
  /// code is `required`.
  std::string_view keyword = {};
  /// Replaces `message_parts` in the text for the model, if those quote the rule file's source.
  std::span<const std::string_view> feedback_parts = {};
};

struct SourceMapEntry {
  /// Null if the instruction records no failure or finding, as in the check of a fallback value.
  const DiagnosticInfo* diagnostic = nullptr;
  /// The byte offset in the source.
  std::uint32_t offset = 0;
};

/// Bytecode and the tables that its operands index. Once built, it is immutable and shared among threads.
struct Program {
  Arena arena;
  std::vector<Instruction> code;
  /// Parallel to `code`.
  std::vector<SourceMapEntry> source_map;
  std::vector<Procedure> procedures;
  std::vector<Value> constants;
  std::vector<Range> ranges;
  std::vector<KindMask> kind_masks;
  std::vector<KeyTable> key_tables;
  std::vector<TableSpec> tables;
  std::vector<std::string_view> givens;
  std::vector<LinkedBuiltin> builtins;
  std::vector<std::shared_ptr<const Pattern>> patterns;
  std::vector<std::shared_ptr<const JunkScanner>> scanners;
  std::vector<std::shared_ptr<const FormulaValidator>> formulas;
  std::vector<std::shared_ptr<const StringValidator>> string_validators;
  /// Built by the optimiser. They point into the other tables, which must not grow afterwards.
  std::vector<RecordPlan> record_plans;
  std::vector<ListPlan> list_plans;

  /// Empty, or parallel to `code`: the opcode that each `run_reference` instruction replaced.
  std::vector<Opcode> replaced_opcodes;

  std::span<const Instruction> get_code(const Procedure& procedure) const {
    return std::span(code).subspan(procedure.entry, procedure.size);
  }
  /// `instr` must be an element of `code`.
  std::size_t get_address(const Instruction& instr) const { return static_cast<std::size_t>(&instr - code.data()); }
  const SourceMapEntry& get_source(const Instruction& instr) const { return source_map[get_address(instr)]; }
  /// Returns the opcode that `instr` had before the optimiser or `disable_fast_paths` ran.
  Opcode get_original_opcode(const Instruction& instr) const {
    return instr.opcode == Opcode::run_reference ? replaced_opcodes[get_address(instr)]
                                                 : get_unoptimized_opcode(instr.opcode);
  }

  /// Rewrites the complete program, which must not be optimised, so that no instruction takes a fast path.
  void disable_fast_paths();
  /// Empties the program but retains its capacity, for compiling the next formula.
  void clear();
};

/// Returns a listing of every procedure.
std::string disassemble(const Program& program);

}  // namespace gatelang::runtime
