#pragma once

#include <deque>
#include <functional>
#include <map>
#include <vector>

#include "ir/context.hpp"
#include "ir/subschema.hpp"

namespace gatelang::lang {

/// Translates a JSON Schema to the language's types, which provide coercion, junk checks and typed access in rules.
///
/// A type accepts every value that its schema accepts, unchanged. It omits constraints that the language cannot
/// express, such as `not`, so exact validation against the schema runs after it. `Type::schema` is the source schema;
/// it is null for the alternatives of a union that only splits one schema by kind.
class SchemaTranslator {
 public:
  /// With `is_tool_arguments`, the type also rejects every key that the schema neither declares nor explicitly allows.
  SchemaTranslator(IrContext& ir, bool is_tool_arguments) : ir_(ir), is_tool_arguments_(is_tool_arguments) {}

  /// Returns a type that repairs a value and then validates it against `schema`. Throws SchemaError.
  const Type& translate(const Subschema& schema);

 private:
  /// Schemas that all apply to one value.
  using Conjunction = std::vector<const Subschema*>;
  struct CacheEntry {
    /// `*type` is null until the translation is finished.
    const Type** type = nullptr;
    std::string_view name;
  };

  const Type& translate_schemas(const Conjunction& schemas);
  Type get_cached_type(const Conjunction& parts);
  Conjunction flatten_all_of(const Conjunction& schemas);
  Type translate_conjunction(const Conjunction& parts);
  Type translate_branches(const Conjunction& branches);
  Type make_union(const std::vector<const Type*>& options);
  Type translate_scalar(const Conjunction& parts, Kind kind);
  Type translate_list(const Conjunction& parts);
  Type translate_object(const Conjunction& parts);
  Type translate_map(const Conjunction& values, const Subschema* keys);
  Type make_container(TypeKind kind, const Type& element);
  void add_fields(Record& record, const Conjunction& parts, bool includes_branch_keys);

  IrContext& ir_;
  bool is_tool_arguments_;
  /// A record rejects additional properties unless its schema explicitly allows them.
  bool closes_records_ = false;
  /// Some union was translated to `any` because its size was unknown.
  bool has_untranslated_union_ = false;
  std::map<Conjunction, CacheEntry> cache_;
  /// Deferred translations: record fields, and types that are nested too deeply to recurse into.
  std::deque<std::function<void()>> pending_;
  std::size_t nesting_ = 0;
  std::size_t cost_ = 0;
};

}  // namespace gatelang::lang
