#pragma once

#include <compare>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <span>
#include <vector>

#include "emit/assembler.hpp"
#include "emit/coverage_probes.hpp"
#include "emit/expression_emitter.hpp"
#include "emit/linker.hpp"
#include "emit/schema_emitter.hpp"
#include "guards/guard_runner.hpp"
#include "ir/compilation_unit.hpp"
#include "source/diagnostics.hpp"

namespace gatelang::lang {

/// How a value is checked. One type can be emitted in several modes.
struct CheckMode {
  enum class Repairs : std::uint8_t { all, only_missing, none };

  bool coerces = true;
  bool strict = false;
  /// The value comes from the host or the rule file, so it is not scanned for junk and may have undeclared keys.
  bool trusted = false;
  /// No finding is recorded, and the last failure is preserved.
  bool quiet = false;
  Repairs repairs = Repairs::all;
  std::uint32_t junk_scanner = Instruction::no_index;
  /// The value may belong to another alternative of a union, so no key is dropped to make it match this one.
  bool tentative = false;
  /// No handler encloses the value, so the checks continue after a failure, to report the independent ones too.
  bool collects = false;

  static CheckMode for_given() { return {.coerces = false, .trusted = true, .repairs = Repairs::none}; }
  static CheckMode for_fallback(bool quiet) { return {.coerces = false, .trusted = true, .quiet = quiet}; }
  bool is_given() const { return trusted && repairs == Repairs::none; }
  template <class Flags = CoerceFlags>
  Flags get_coerce_flag() const {
    return flag_if(coerces, Flags::coerce);
  }
  auto operator<=>(const CheckMode&) const = default;
};

/// The inputs that a procedure reads, directly or through its callees.
struct Dependencies {
  std::vector<std::uint32_t> givens;
  std::vector<std::uint32_t> tables;
  /// Indexes into `Program::string_validators`.
  std::vector<std::uint32_t> string_validators;
  /// It reads the clock or calls a host function.
  bool is_impure = false;
};

struct EmitOptions {
  /// The unit's declarations, which name the givens that a guard does not use.
  std::span<const Declaration* const> declarations = {};
  /// The answer is the arguments of a tool call, so an undeclared key fails with `unknown_key` and is never dropped.
  bool tool_arguments = false;
  /// If it is not null, the program is instrumented to measure coverage.
  const CoverageProbes* coverage = nullptr;
  /// The answer has passed its tool's schema, so a record that is not `strict` retains its undeclared keys unchecked.
  bool tool_policy = false;
};

/// Compiles the type-checked IR to bytecode. Every `emit_*` function may throw ProgramTooLargeError.
class Emitter {
 public:
  explicit Emitter(runtime::Program& program, EmitOptions options = {})
      : options_(options), linker_(program, options.coverage) {}

  /// Adds an error to `diagnostics` if the guard's given data has a cyclic dependency.
  runtime::GuardEntry emit_guard(const GuardDeclaration& guard, DiagnosticSink& diagnostics);
  /// Emits a guard that only validates its input against `schema`.
  runtime::GuardEntry emit_validator(const Subschema& schema);
  /// Emits a procedure that evaluates `expr` and, unless `type` is null, checks the result. Returns its index, or
  /// `Instruction::no_index` if it has a free variable.
  std::uint32_t emit_value_procedure(const Expr& expr, const Type* type, CheckMode mode);
  /// Emits a procedure that takes a result as an object and fails unless `expectation` is true. Returns its index.
  std::uint32_t emit_expectation(const TestDeclaration& test, const Expr& expectation);
  /// Emits the procedure of an `fn` or a stub, whose arguments are its first registers. Returns its index.
  std::uint32_t emit_function_procedure(const FunctionDeclaration& function);

  Dependencies collect_dependencies(std::uint32_t procedure) const;

 private:
  friend class StreamPlanner;

  /// The location of the value to check, and how to check it.
  struct CheckContext {
    Register value = 0;
    const runtime::PathSegment* path = nullptr;
    Label on_failure = {};
    CheckMode mode = {};
    Span span = {};
    /// The `else clamp` that applies to the value, or null.
    const Fallback* clamp = nullptr;
    /// The `else redact` that applies to the value, or null.
    const Fallback* redact = nullptr;
    /// Overrides the description of the expected type in a failure message.
    std::string_view expected = {};
    /// The register with the elements that the innermost list has retained so far, or 0.
    Register preceding_elements = 0;

    CheckContext with_handler(Label label) const;
    CheckContext with_register(Register new_value) const;
  };
  struct Loop {
    Register state;
    CheckContext element;
    Label head;
    std::size_t next_instruction;
    bool is_over_map;
  };
  /// The registers of the record whose procedure is being emitted.
  struct RecordFrame;

  // emitter.cpp
  template <class Body>
  std::uint32_t define_procedure(std::uint32_t procedure, Body body);
  void define_pending_procedures();
  void set_diagnostic(const CheckContext& context, Gate gate, std::string_view subject, runtime::FindingCode code = {});
  const runtime::PathSegment* make_path_segment(const runtime::PathSegment* parent, Value key, Register loop = 0);
  void emit_preceding_elements(Register target, const CheckContext& context);
  void emit_type_call(const Type& type, const CheckContext& context);

  // guards.cpp
  std::uint32_t emit_prepare_procedure(const runtime::GuardEntry& entry, Span span, DiagnosticSink& diagnostics);
  void emit_argument_validations(std::uint32_t procedure, Label failure);
  runtime::ExpectedShape compute_expected_shape(const Type& output);

  // givens.cpp
  /// Unpacks the object in register 0, and returns the first of the consecutive registers that hold `used`.
  Register emit_unpack_givens(std::span<const GivenDeclaration* const> used);

  // checks.cpp
  void emit_check(const Type& type, CheckContext context);
  void emit_schema_validation(const Subschema& schema, const CheckContext& context);
  void emit_kind_check(const Type& type, const CheckContext& context);
  void emit_nullable_check(const Type& type, const CheckContext& context);
  void emit_string_check(const Type& type, const CheckContext& context, bool may_be_absent);
  void emit_string_constraint(const Type& type, const StringConstraint& constraint, const CheckContext& context);
  void emit_number_check(const Type& type, const CheckContext& context);
  void emit_ref_check(const Type& type, const CheckContext& context);
  void emit_formula_check(const FormulaType& formula, const CheckContext& context);
  void emit_size_check(const Type& type, const CheckContext& context);
  void emit_condition_check(const Condition& condition, const CheckContext& context);
  CheckMode apply_type_modifiers(const Type& type, CheckMode mode);

  // fallbacks.cpp
  void emit_slot_check(const Slot& slot, const CheckContext& context, const Field* field = nullptr);
  void emit_fallback_chain(const Slot& slot, const CheckContext& context, Register was, Label end_label,
                           const Field* field);
  void emit_conversion(const Slot& slot, const Fallback& fallback, const CheckContext& context, Register was,
                       Label end_label);
  void emit_fallback_value(const Fallback& fallback, const Type* type, CheckContext context);
  void emit_report(Action action, const CheckContext& context, Register now, Register was);
  void emit_rollback(Register checkpoint);
  /// Returns the coverage code of the fallback or fill `node`, or an empty string if it needs no probe in `mode`.
  std::string_view find_probe_code(const void* node, CheckMode mode) const;
  void emit_probe(const void* node, CheckMode mode);

  // collections.cpp
  Loop emit_loop_begin(const CheckContext& context, LoopFlags flags, Label end);
  void emit_loop_end(const Loop& loop, Label end, Register result, AppendFlags flags = {});
  static bool collects_element_failures(const Type& type, CheckMode mode);
  void emit_list_check(const Type& type, const CheckContext& context);
  void emit_map_check(const Type& type, const CheckContext& context);
  void emit_uniqueness_check(const Type& type, const CheckContext& context, bool may_drop);
  void emit_row_pruning(const Type& type, const CheckContext& list);
  void emit_one_per_check(const Type& type, const CheckContext& list);

  // unions.cpp
  void emit_union_check(const Type& type, const CheckContext& outer);
  void emit_alternative(const Type& type, const CheckContext& context, Label end_label);
  void emit_string_alternatives(std::vector<const Type*> strings, const CheckContext& context, Label end_label);
  void emit_schema_alternatives(const Type& union_type, const std::vector<const Type*>& alternatives,
                                const CheckContext& context, Label end_label);
  void emit_tag_dispatch(const std::vector<const Type*>& records, const CheckContext& context, Label end_label);

  // records.cpp
  void emit_record_check(const Record& record, const CheckContext& context);
  UnpackFlags get_unknown_key_flags(CheckMode mode, bool retains_others) const;
  CheckContext make_field_context(const RecordFrame& frame, const Field& field);
  /// Returns the kinds that need no further check, or 0 if every value of the field needs one.
  runtime::KindMask get_fast_path_mask(const Field& field, CheckMode mode);
  /// Emits the check of the first field, or one `check_kinds` for several leading fields. Returns the count of fields.
  std::size_t emit_field_group_check(const RecordFrame& frame, std::span<const Field> fields);
  void emit_field_check(const RecordFrame& frame, const Field& field);
  void emit_field_body(const RecordFrame& frame, const Field& field);
  void emit_computed_field(const RecordFrame& frame, const Field& field);
  /// Returns the handler of a field or a rule that reads `inputs` and writes `outputs`, and is followed by `resume`.
  Label emit_member_handler(const RecordFrame& frame, const std::vector<const Variable*>& inputs,
                            std::span<const Register> outputs, Label resume);
  void emit_record_failure(const RecordFrame& frame);

  // rules.cpp
  void reserve_conflict_registers(RecordFrame& frame);
  void find_rules_to_recheck(RecordFrame& frame);
  void emit_rule_check(const RecordFrame& frame, const Rule& rule);
  void emit_rule_body(const RecordFrame& frame, const Rule& rule);
  void emit_rule_rechecks(const RecordFrame& frame);
  void emit_rule_assertion(const RecordFrame& frame, const Rule& rule, Label violated_label);
  void emit_assigned_value(const RecordFrame& frame, const Rule::Assignment& assignment, Register target);
  void emit_conflict_check(const RecordFrame& frame, const Rule& rule, const Field& field, Register now);
  void emit_downgrade(const RecordFrame& frame, const Rule& rule);
  void emit_rule_recheck(const RecordFrame& frame, const Rule& rule);

  EmitOptions options_;
  Assembler assembler_;
  Linker linker_;
  ExpressionEmitter expressions_{assembler_, linker_};
  SchemaEmitter schemas_{assembler_, linker_, expressions_};
  /// A record or a recursive type is emitted once for each mode, after the procedure that first calls it.
  std::map<std::pair<const void*, CheckMode>, std::uint32_t> procedures_;
  std::deque<std::function<void()>> pending_;
  /// Parallel to `Program::givens` and `Program::tables`.
  std::vector<std::uint32_t> given_procedures_;
  std::vector<std::uint32_t> table_procedures_;
  /// The constraints that have an `argument_validator`, by the index of their validator in the program.
  std::map<std::uint32_t, const StringConstraint*> constraints_to_prepare_;
};

/// `body` receives the label that fails the procedure, and must leave the result in register 0.
template <class Body>
std::uint32_t Emitter::define_procedure(std::uint32_t procedure, Body body) {
  expressions_.begin_procedure();
  body(assembler_.begin_procedure(1));
  assembler_.end_procedure(0, linker_.program, procedure);
  return procedure;
}

}  // namespace gatelang::lang
