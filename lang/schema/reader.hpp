#pragma once

#include <deque>
#include <map>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "ir/subschema.hpp"
#include "schema/resource_registry.hpp"

namespace gatelang::lang {

/// Converts a JSON Schema and the documents that it references into Subschemas, which the IrContext owns. Unreachable
/// subschemas are not read.
///
/// A subschema is read once for each dynamic scope that reaches it, so `$dynamicRef` is resolved at compile time.
class SchemaReader {
 public:
  SchemaReader(const CompileOptions& options, IrContext& ir, DiagnosticSink& diagnostics,
               SchemaUse use = SchemaUse::validation)
      : options_(options), ir_(ir), diagnostics_(diagnostics), use_(use), registry_(options, ir, use) {}

  /// Returns the document's root, or the schema at `fragment`, such as `#/$defs/Line`. On an error, adds a diagnostic
  /// and returns null.
  const Subschema* read(std::string_view name, std::string_view text, std::string_view fragment = {});
  /// The documents that were read, starting with the root document.
  const std::vector<const Source*>& sources() const { return registry_.sources(); }
  /// Whether the keyword constrains a value in some dialect.
  static bool is_keyword(std::string_view name);

 private:
  /// A linked list of the resources on the path to a subschema that bound a new dynamic anchor, innermost first.
  struct DynamicScope {
    const DynamicScope* parent = nullptr;
    const Resource* resource = nullptr;
  };
  struct SubschemaEntry {
    Subschema& schema;
    Location location;
    const DynamicScope* scope;
  };
  class KeywordReader;

  // reader.cpp
  const Subschema* get_subschema(const Location& location, const DynamicScope* scope);
  const DynamicScope* enter_resource(const DynamicScope* scope, const Location& location);
  const Location* find_dynamic_anchor(const DynamicScope* scope, std::string_view name, const Location& location);
  std::shared_ptr<const runtime::Pattern> compile_pattern(std::string_view source, const Location& location);
  void charge_cost(std::size_t cost, const Location& location);
  /// Returns the subschemas, each after those that it applies in place.
  std::vector<Subschema*> sort_topologically();
  void analyze_tags(const std::vector<Subschema*>& schemas);

  // legacy_forms.cpp
  void rewrite_exclusive_flag(Subschema& schema, std::string_view flag_keyword);
  void rewrite_nullable(const SubschemaEntry& entry);
  void require_defaulted_tags(const Subschema& schema, std::vector<const Subschema*>& branches);
  const Subschema* copy_with_required_key(const Subschema& schema, Value key);

  // keywords.cpp
  void read_keywords(const SubschemaEntry& entry);

  const CompileOptions& options_;
  IrContext& ir_;
  DiagnosticSink& diagnostics_;
  SchemaUse use_;
  ResourceRegistry registry_;
  std::deque<SubschemaEntry> entries_;
  /// Subschemas that a rewrite created, whose keywords are already read.
  std::vector<SubschemaEntry> rewritten_entries_;
  std::map<std::pair<const Subschema*, std::string_view>, const Subschema*> required_key_copies_;
  std::map<std::pair<const Value*, const DynamicScope*>, const Subschema*> subschemas_;
  std::map<std::pair<const DynamicScope*, const Resource*>, const DynamicScope*> scopes_;
  std::unordered_map<std::string_view, std::shared_ptr<const runtime::Pattern>> patterns_;
  std::size_t cost_ = 0;
};

}  // namespace gatelang::lang
