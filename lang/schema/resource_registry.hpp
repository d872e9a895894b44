#pragma once

// The JSON documents of a schema, and the identifiers and anchors that references resolve to.

#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "ir/compile_options.hpp"
#include "ir/context.hpp"
#include "source/diagnostics.hpp"
#include "values/value_index.hpp"

namespace gatelang::lang {

/// Thrown at the first error in a schema.
struct SchemaError {
  CompileError error;
};

/// What a schema is read for.
enum class SchemaUse : std::uint8_t {
  /// A guard or a tool. The schema means what its generator intended: `format` is enforced by default, `nullable` and
  /// the unambiguous forms of other drafts are read, a defaulted tag is required, and a non-schema is an error.
  guard,
  /// An exact validator, which follows the specification of the declared draft.
  validation,
  /// A check of the schema itself, as a provider receives it: only 2020-12 and draft 7, with no wrapper.
  conformance,
};

/// Drafts 4, 6 and 7, in which `$ref` overrides its sibling keywords.
constexpr bool is_before_2019(Dialect dialect) {
  return dialect != Dialect::draft2020_12 && dialect != Dialect::draft2019_09;
}

/// The dialect of a resource, and its enabled keyword groups as a bit mask.
struct Vocabularies {
  static constexpr std::uint8_t core = 1;
  static constexpr std::uint8_t applicator = 2;
  static constexpr std::uint8_t unevaluated = 4;
  static constexpr std::uint8_t validation = 8;
  static constexpr std::uint8_t format_assertion = 16;

  Dialect dialect = Dialect::draft2020_12;
  std::uint8_t groups = core | applicator | unevaluated | validation;
  /// The dialect comes from `$schema`, not from the options.
  bool is_declared = true;
};

struct Resource;

/// A value within a document.
struct Location {
  const Value* json = nullptr;
  const Resource* resource = nullptr;
  Span span = {};
  /// Its key in `$defs` or `definitions`.
  std::string_view name = {};
};

/// A document, or a schema with an `$id` within one.
struct Resource {
  std::string uri;
  const Value* document = nullptr;
  Location root = {};
  /// The enclosing resource, whose dialect applies unless this one has `$schema`.
  const Resource* parent = nullptr;
  std::unordered_map<std::string_view, Location> anchors = {};
  std::unordered_map<std::string_view, Location> dynamic_anchors = {};
  /// The JSON Pointer of the root in the wrapper around it, if there is one.
  std::string wrapper_pointer = {};
  /// Cached by `get_vocabularies`.
  mutable std::optional<Vocabularies> vocabularies = {};
};

/// Loads documents and resolves references. The member functions throw SchemaError.
class ResourceRegistry {
 public:
  ResourceRegistry(const CompileOptions& options, IrContext& ir, SchemaUse use)
      : options_(options), ir_(ir), use_(use) {}

  /// Relative references are resolved as files in the directory of `name`.
  Location add_root_document(std::string_view name, std::string_view text);
  /// Returns the target of `reference`, which appears at `from`.
  Location resolve_reference(const Location& from, std::string_view reference);
  Location get_member_location(const Location& object, const runtime::Member& member) const;
  Location get_element_location(const Location& list, const Value& element) const;
  Vocabularies get_vocabularies(const Resource& resource);

  const std::vector<const Source*>& sources() const { return sources_; }

  /// Throws a SchemaError whose message is the JSON Pointer of `location`, followed by `message`.
  [[noreturn]] static void throw_schema_error(const Location& location, std::string_view message,
                                              std::string hint = {});

 private:
  const Resource& add_document(const std::string& uri, std::string_view name, std::string_view text);
  const Resource* find_resource(const std::string& uri, const Location& from);
  std::string resolve_against_base(const Location& from, std::string_view reference) const;
  void index_schema(Location schema, Resource* resource, Dialect dialect);
  Resource* register_id(const Location& schema, Resource* resource, Dialect dialect);
  void add_legacy_alias(const Location& schema, Resource& resource, std::string_view id);
  Location follow_pointer(const Resource& resource, std::string_view pointer);
  Location find_child(const Location& from, const std::string& token);
  Vocabularies read_metaschema(const Location& keyword);

  const CompileOptions& options_;
  IrContext& ir_;
  SchemaUse use_;
  std::string directory_;
  std::vector<const Source*> sources_;
  std::deque<Resource> resources_;
  std::unordered_map<std::string, const Resource*> resources_by_uri_;
  std::unordered_map<const Value*, const Resource*> resources_by_root_;
  /// An index of the keys of each object that a JSON Pointer has traversed.
  std::unordered_map<const Value*, runtime::ValueIndex> key_indexes_;
};

}  // namespace gatelang::lang
