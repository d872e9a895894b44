#pragma once

#include <deque>
#include <map>
#include <optional>
#include <string_view>
#include <tuple>

#include "emit/assembler.hpp"
#include "emit/expression_emitter.hpp"
#include "emit/linker.hpp"
#include "ir/subschema.hpp"
#include "schema/tags.hpp"

namespace gatelang::lang {

/// Emits the validation of a value against a JSON Schema. The code repairs nothing.
class SchemaEmitter {
 public:
  /// The location of the instance to validate, and how to validate it.
  struct InstanceContext {
    Register value = 0;
    const runtime::PathSegment* path = nullptr;
    Label on_failure = {};
    /// Only validity matters, as in a branch of `anyOf`, so no failure is recorded.
    bool quiet = false;
    /// See `CheckMode::collects`. It has no effect if `quiet` is set.
    bool collects = false;
    /// The register of the marks of evaluated children, if an `unevaluated…` keyword needs them.
    std::optional<Register> marks = {};

    bool collects_failures() const { return collects && !quiet; }
  };

  SchemaEmitter(Assembler& assembler, Linker& linker, ExpressionEmitter& expressions)
      : assembler_(assembler), linker_(linker), expressions_(expressions) {}

  /// Emits into the current procedure. The instance must not be absent.
  void emit_validation(const Subschema& schema, const InstanceContext& instance);
  /// Call between procedures. Emits one procedure that is called but not yet defined, or returns false if there is
  /// none.
  bool define_next_procedure();

 private:
  /// A schema, whether its procedure is quiet, whether it takes marks as a second argument, and whether it collects
  /// failures.
  using Variant = std::tuple<const Subschema*, bool, bool, bool>;
  struct Loop {
    Register state;
    InstanceContext element;
    Label head;
    Label end;
    std::size_t next_instruction = 0;
  };
  using Branches = std::vector<const Subschema*>;

  // schemas.cpp
  void emit_subschema(const Subschema& schema, const InstanceContext& instance, std::string_view keyword);
  void emit_subschema_call(const Subschema& schema, const InstanceContext& instance);
  void emit_keyword_checks(const Subschema& schema, InstanceContext instance);
  void emit_type_check(const Subschema& schema, const InstanceContext& instance, runtime::KindMask extra_kinds = 0);
  void emit_enum_check(const Subschema& schema, const InstanceContext& instance);
  void emit_number_check(const Subschema& schema, const InstanceContext& instance);
  void emit_string_check(const Subschema& schema, const InstanceContext& instance);
  void emit_bounds_check(const Subschema& schema, const InstanceContext& instance, Opcode opcode,
                         Subschema::Bounds bounds, std::string_view min_keyword, std::string_view max_keyword);
  void set_diagnostic(const Subschema& schema, const InstanceContext& instance, std::string_view keyword,
                      std::string_view expected = {});
  void emit_failure(const Subschema& schema, const InstanceContext& instance, std::string_view keyword,
                    std::vector<std::string> message_parts, std::optional<Register> quoted = {});
  void emit_failure_if(const Subschema& schema, const InstanceContext& instance, std::string_view keyword,
                       Register number, CompareFlags relation, Value bound, std::string_view expected_format);

  // schema_containers.cpp
  Loop emit_loop_begin(const InstanceContext& instance, LoopFlags flags);
  void emit_loop_next(Loop& loop, LoopFlags flags);
  void emit_loop_end(const Loop& loop);
  void emit_element_check(const Subschema& schema, const Loop& loop, const InstanceContext& container,
                          std::string_view keyword);
  InstanceContext make_property_context(const InstanceContext& object, Value key, Register value);
  void emit_list_check(const Subschema& schema, const InstanceContext& instance);
  void emit_items_check(const Subschema& schema, const InstanceContext& instance);
  void emit_contains_check(const Subschema& schema, const InstanceContext& instance);
  void emit_object_check(const Subschema& schema, const InstanceContext& instance);
  bool emit_properties_check(const Subschema& schema, const InstanceContext& instance);
  void emit_property_check(const Subschema& schema, const InstanceContext& instance, bool required);
  void emit_members_check(const Subschema& schema, const InstanceContext& instance, bool others_are_rejected);
  void emit_dependency_check(const Subschema& schema, const Subschema::Dependency& dependency,
                             const InstanceContext& instance);
  void emit_unevaluated_check(const Subschema& rest, const InstanceContext& instance, Kind kind,
                              std::string_view keyword);

  // schema_branches.cpp
  void emit_quiet_check(const Subschema& schema, const InstanceContext& instance, Label failed);
  void emit_branches_check(const Subschema& schema, const Branches& branches, const InstanceContext& instance,
                           std::string_view keyword);
  void emit_tag_dispatch(const UnionTag& tag, const Branches& branches, const InstanceContext& instance,
                         std::string_view keyword, Label end_label);
  void emit_jump_unless_tag_matches(const Subschema::TagProperty& tag, Register value, Label mismatch);
  void emit_kind_dispatch(const Subschema& schema, const Branches& branches, const InstanceContext& instance,
                          std::string_view keyword);
  void emit_no_branch_failure(const Subschema& schema, const Branches& branches, const InstanceContext& instance,
                              std::string_view keyword);
  void emit_negation_check(const Subschema& schema, const InstanceContext& instance);
  void emit_condition_check(const Subschema& schema, const InstanceContext& instance);

  Assembler& assembler_;
  Linker& linker_;
  ExpressionEmitter& expressions_;
  std::map<Variant, std::uint32_t> procedures_;
  std::deque<Variant> pending_;
  /// The nesting depth of the subschemas being inlined.
  std::size_t depth_ = 0;
};

/// Returns text such as `a string or null`.
std::string describe_kinds(runtime::KindMask kinds, bool integer_only = false);

}  // namespace gatelang::lang
