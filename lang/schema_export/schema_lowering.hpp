#pragma once

#include <deque>
#include <unordered_map>

#include "schema_export/provider_profile.hpp"
#include "source/name_generator.hpp"

namespace gatelang::lang {

/// One pass of `lower_schema`. Reference targets are queued, so a long chain of references needs no recursion.
class SchemaLowerer {
 public:
  struct EnumSize {
    std::size_t value_count = 0;
    std::size_t character_count = 0;
  };

  /// Enums with more than `max_enum_size` values are omitted.
  SchemaLowerer(Value document, const ProviderProfile& profile, std::size_t max_enum_size, runtime::Arena& arena,
                runtime::Budget& budget)
      : document_(document), profile_(profile), max_enum_size_(max_enum_size), arena_(arena), budget_(budget) {}

  LoweringResult run();
  /// Returns the largest `max_enum_size` for which the enums together are within the profile's limits. Call it after
  /// `run`.
  std::size_t compute_max_enum_size();

 private:
  using Resolution = Incompatibility::Resolution;

  struct LoweringContext {
    std::string path = "$";
    /// The index of the enclosing definition; 0 is the document's root.
    std::size_t definition_index = 0;
    /// The number of enclosing objects, from the root of the answer.
    std::size_t depth = 0;
    /// The number of enclosing schemas within the definition.
    std::size_t nesting = 0;
    bool is_optional = false;
  };

  struct Definition {
    std::string name;
    Value schema;
    LoweringContext first_use;
    /// The indexes of the definitions that it references at positions where the profile forbids recursion.
    std::vector<std::size_t> uses = {};
  };

  Value lower_subschema(Value schema, LoweringContext context);
  Value lower_reference(ObjectBuilder& node, const LoweringContext& context);
  void merge_all_of(ObjectBuilder& node, const LoweringContext& context);
  void merge_branch(ObjectBuilder& node, Value branch, const LoweringContext& context, std::vector<Value>& pending);
  void lower_union(ObjectBuilder& node, const LoweringContext& context);
  void lower_enum(ObjectBuilder& node, const LoweringContext& context);
  /// Replaces an `enum` beside a `type` array with one alternative for each type.
  void split_enum_by_type(ObjectBuilder& node);
  void lower_items(ObjectBuilder& node, const LoweringContext& context);
  void lower_object(ObjectBuilder& node, const LoweringContext& context);
  void lower_properties(ObjectBuilder& node, const LoweringContext& context);
  void remove_unsupported_keywords(ObjectBuilder& node, const LoweringContext& context);
  bool accepts_keyword(std::string_view keyword, Value value);
  /// Returns `keyword: value`, for use in a description.
  static std::string format_hint(std::string_view keyword, Value value);
  Value make_nullable(Value schema);

  void check_totals(Value root);
  void check_cycles();
  void report_omitted_keyword(std::string_view keyword, Value value, const LoweringContext& context);
  void report_incompatibility(Resolution resolution, const LoweringContext& context, std::string message,
                              std::string detail = {});

  Value document_;
  const ProviderProfile& profile_;
  std::size_t max_enum_size_;
  runtime::Arena& arena_;
  runtime::Budget& budget_;

  std::deque<Definition> definitions_;
  std::unordered_map<std::string_view, std::size_t> definition_indexes_;
  UniqueNameGenerator names_;
  std::vector<Incompatibility> incompatibilities_;
  std::vector<EnumSize> enum_sizes_;
  std::size_t property_count_ = 0;
  std::size_t optional_property_count_ = 0;
  std::size_t union_count_ = 0;
  std::size_t name_character_count_ = 0;
};

}  // namespace gatelang::lang
