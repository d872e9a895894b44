#pragma once

#include <deque>
#include <map>
#include <set>
#include <unordered_set>

#include "schema/schema_json.hpp"
#include "schema_import/import.hpp"
#include "schema_import/normal_form.hpp"
#include "source/name_generator.hpp"

namespace gatelang::lang {

/// Returns a modifier such as ` in 1..9`, where `keyword` is `in` or `size`. The result is empty if `bounds` exclude no
/// value, and ` where false` if they exclude every value.
std::string format_range_modifier(std::string_view keyword, Subschema::Bounds bounds);
/// Returns the name hint for the elements of a list or a map: `line` for `lines`, and `data item` for `data`.
std::string make_element_hint(std::string_view container_hint);

/// The state of one call to `import_schema`.
class Importer {
 public:
  ImportResult run(const Subschema& root, std::string_view name);

 private:
  /// The source text of a type at its point of use.
  struct TypeExpression {
    std::string text;
    /// The indexes of the declarations that `text` refers to.
    std::set<std::size_t> uses = {};
  };

  /// A `set` or `type` declaration.
  struct TypeDeclaration {
    enum class Form : std::uint8_t { set, alias, record, closed_record };
    Form form;
    std::string name;
    std::string path;
    std::string doc = {};
    TypeExpression body = {};
    /// A record's conditions, which follow its braces.
    std::string suffix = {};
    /// It is or contains a record that allows additional keys. `strict` is recursive, so it would close that record
    /// too.
    bool contains_open_record = false;
  };

  struct ImportContext {
    std::string path;
    /// The basis of a type's name if the schema has no name.
    std::string name_hint;
    std::size_t depth = 0;
  };

  static constexpr const char* unsatisfiable_type = "any where false";

  // types.cpp
  TypeExpression import_type(const Disjunction& choices, const ImportContext& context);
  TypeExpression import_union(std::vector<Disjunct> disjuncts, const ImportContext& context);
  void add_literals(const std::vector<Disjunct>& disjuncts, const ImportContext& context,
                    std::vector<TypeExpression>& terms);
  void add_scalars(const std::vector<Disjunct>& disjuncts, std::vector<TypeExpression>& terms);
  std::string import_string(const Conjunction& parts);
  TypeExpression import_list(const std::vector<const Disjunct*>& disjuncts, const ImportContext& context);
  void infer_kinds(Disjunct& disjunct, const ImportContext& context);
  void report_conditions(const Disjunct& disjunct, const ImportContext& context);

  // records.cpp
  void add_objects(const std::vector<const Disjunct*>& disjuncts, const ImportContext& context,
                   std::vector<TypeExpression>& terms);
  TypeExpression import_map(const ObjectShape& object, const ImportContext& context);
  TypeExpression import_record(const std::vector<ObjectShape>& objects, const ImportContext& context);
  void write_fields(const std::vector<ObjectShape>& objects, const ImportContext& context, TypeDeclaration& record);
  std::string import_rules(const ObjectShape& object, const ImportContext& context);
  void report_additional_keys(const ObjectShape& object, const ImportContext& context);

  // importer.cpp
  /// Returns the index of the new declaration. Its name comes from the first of `sources` that has one.
  std::size_t add_declaration(TypeDeclaration::Form form, const Conjunction& sources, const ImportContext& context);
  TypeExpression make_reference(std::size_t declaration) const {
    return {declarations_[declaration].name, {declaration}};
  }
  /// Returns the documentation of those `schemas` that have not been documented yet.
  std::string take_doc(const Conjunction& schemas);
  void report_unsupported(const ImportContext& context, std::string description);
  /// Returns comments for the constraints that were reported since the last call.
  std::string take_notes(std::string_view indent);
  void find_open_records();
  std::string format_declaration(const TypeDeclaration& declaration, bool all_strict);

  std::deque<TypeDeclaration> declarations_;
  /// Indexes into `declarations_`, with each declaration after its dependencies, except in a cycle.
  std::vector<std::size_t> declaration_order_;
  UniqueNameGenerator names_;
  std::map<Disjunction, TypeExpression> type_cache_;
  std::map<Disjunction, std::size_t> records_;
  std::map<std::string, std::size_t> sets_;
  /// The types in progress within the innermost record. A type that refers to itself maps to the index of its alias.
  std::map<Disjunction, std::optional<std::size_t>> in_progress_;
  std::unordered_set<const Subschema*> documented_;
  std::vector<std::string> notes_;
  std::vector<ImportResult::UnsupportedConstraint> unsupported_;
  std::size_t type_count_ = 0;
  bool uses_text_ = false;
};

}  // namespace gatelang::lang
