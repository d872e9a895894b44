#pragma once

#include <map>
#include <set>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "host_types/module.hpp"
#include "ir/compilation_unit.hpp"
#include "ir/expr.hpp"
#include "schema_export/type_usage.hpp"
#include "source/name_generator.hpp"

namespace gatelang::tooling::host_types {

/// Converts the IR of a rule file to a Module.
class ModuleBuilder {
 public:
  ModuleBuilder(const Rules& rules, std::string_view file_name);
  Module build();

 private:
  /// `given` is what the host passes, which has no computed fields. `released` is what it receives.
  enum class Direction : bool { released, given };
  struct DefinitionSource {
    /// Null for the record of a guard's given data.
    const lang::Type* type;
    Direction direction;
  };

  // module_builder.cpp
  std::string reserve_guard_prefix(std::string_view guard_name);
  void add_given_record(HostGuard& guard);
  /// `name_hint` names a record or a set that the rule file does not name.
  HostType convert_type(const lang::Type& type, const std::string& name_hint, Direction direction);
  HostType convert_structure(const lang::Type& type, const std::string& name_hint, Direction direction);
  HostType declare_definition(const lang::Type& type, const std::string& name_hint, Direction direction);
  void complete_definition(std::size_t index);

  // expression_types.cpp
  /// The result includes `absent` if the field may be omitted.
  HostType infer_field_type(const lang::Field& field, const std::string& name_hint);
  HostType infer_expression_type(const lang::Expr& expr, const std::string& name_hint);
  HostType infer_uncached_type(const lang::Expr& expr, const std::string& name_hint);
  HostType infer_variable_type(const lang::Expr& expr, const std::string& name_hint);
  HostType infer_call_type(const lang::Expr& expr, const std::string& name_hint);
  /// Returns the type of the member `key` of `owner`, or of any element or member if `key` is absent.
  HostType infer_child_type(const HostType& owner, runtime::Value key);
  /// Like `get_alternatives`, but replaces each alias with the alternatives of its target.
  std::vector<HostType> expand_aliases(const HostType& type);
  HostType remove_null_and_absent(const HostType& type);

  const Rules& rules_;
  const lang::CompilationUnit& unit_;
  lang::DocCommentIndex docs_;
  Module module_;
  lang::UniqueNameGenerator names_;
  lang::UniqueNameGenerator guard_prefixes_;
  /// Parallel to `module_.definitions`.
  std::vector<DefinitionSource> sources_;
  std::map<std::pair<std::vector<const void*>, Direction>, std::size_t> definition_indices_;
  /// The field that declares each variable, as its own or as its `as` binding.
  std::unordered_map<const lang::Variable*, const lang::Field*> variable_fields_;
  std::unordered_map<const lang::Variable*, HostType> lambda_parameter_types_;
  std::unordered_map<const lang::Field*, const lang::Expr*> literal_field_values_;
  std::unordered_map<const lang::Expr*, HostType> expression_types_;
};

}  // namespace gatelang::tooling::host_types
