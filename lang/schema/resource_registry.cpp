#include "schema/resource_registry.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "ir/subschema.hpp"
#include "json/reader.hpp"
#include "json/syntax_errors.hpp"
#include "json/value_formatting.hpp"
#include "memory/pool.hpp"
#include "schema/document_root.hpp"
#include "schema/json_pointer.hpp"
#include "schema/schema_json.hpp"
#include "schema/uri.hpp"
#include "text/utf8.hpp"

namespace gatelang::lang {
namespace {

using runtime::Member;

/// Returns the part of `uri` after `json-schema.org/`, or an empty string for any other origin.
std::string_view get_standard_metaschema_path(std::string_view uri) {
  if (uri.ends_with('#')) uri.remove_suffix(1);
  for (const std::string_view origin : {"http://json-schema.org/", "https://json-schema.org/"}) {
    if (uri.starts_with(origin)) return uri.substr(origin.size());
  }
  return {};
}

std::optional<Dialect> find_dialect(Value uri) {
  const std::string_view name = uri.is(Kind::string) ? get_standard_metaschema_path(uri.text()) : "";
  constexpr std::pair<std::string_view, Dialect> dialects[] = {{"draft/2020-12/schema", Dialect::draft2020_12},
                                                               {"draft/2019-09/schema", Dialect::draft2019_09},
                                                               {"draft-07/schema", Dialect::draft7},
                                                               {"draft-06/schema", Dialect::draft6},
                                                               {"draft-04/schema", Dialect::draft4}};
  for (const auto& [path, dialect] : dialects) {
    if (name == path) return dialect;
  }
  return {};
}

/// Returns the keyword group that the vocabulary enables: 0 if it has only annotations, `std::nullopt` if it is
/// unknown.
std::optional<std::uint8_t> find_vocabulary_group(std::string_view uri) {
  constexpr std::string_view prefix = "https://json-schema.org/draft/2020-12/vocab/";
  constexpr std::pair<std::string_view, std::uint8_t> groups[] = {{"core", Vocabularies::core},
                                                                  {"applicator", Vocabularies::applicator},
                                                                  {"unevaluated", Vocabularies::unevaluated},
                                                                  {"validation", Vocabularies::validation},
                                                                  {"format-assertion", Vocabularies::format_assertion},
                                                                  {"format-annotation", 0},
                                                                  {"meta-data", 0},
                                                                  {"content", 0}};
  for (const auto& [name, group] : groups) {
    if (uri.starts_with(prefix) && uri.substr(prefix.size()) == name) return group;
  }
  return {};
}

std::string_view get_id_keyword(Dialect dialect) { return dialect == Dialect::draft4 ? "id" : "$id"; }

const Member* find_member_by_key(Value object, std::string_view key) {
  if (!object.is(Kind::object)) return nullptr;
  const auto found = std::ranges::find(object.members(), key, [](const Member& member) { return member.key.text(); });
  return found == object.members().end() ? nullptr : &*found;
}

}  // namespace

void ResourceRegistry::throw_schema_error(const Location& location, std::string_view message, std::string hint) {
  constexpr std::size_t max_pointer_length = 400;
  const std::string pointer = find_pointer(*location.resource->document, location.json).value_or("");
  const std::string subject =
      pointer.empty() ? "the schema" : "`" + runtime::escape_for_display(pointer, max_pointer_length) + "`";
  throw SchemaError{{location.span, fmt::format("{} {}", subject, message), std::move(hint)}};
}

Location ResourceRegistry::add_root_document(std::string_view name, std::string_view text) {
  const std::size_t file_name_offset = name.rfind('/') + 1;
  directory_ = name.substr(0, file_name_offset);
  return add_document(std::string(name.substr(file_name_offset)), name, text).root;
}

const Resource& ResourceRegistry::add_document(const std::string& uri, std::string_view name, std::string_view text) {
  const Limits& limits = options_.limits;
  const bool is_too_long = text.size() > std::min<std::size_t>(limits.rule_file_bytes, UINT32_MAX);
  const Source& source = ir_.store(Source(ir_.arena.copy_text(name), ir_.arena.copy_text(is_too_long ? "" : text)));
  sources_.push_back(&source);
  if (is_too_long) {
    throw SchemaError{
        {{&source},
         fmt::format("the schema has {} bytes, which is longer than the limit of {} (limits.rule_file_bytes)",
                     text.size(), limits.rule_file_bytes)}};
  }
  const runtime::ParseResult read =
      runtime::Pool<runtime::JsonReader>::acquire_lease()->read(source.text(), ir_.arena, limits.rule_file_depth);
  if (!read) {
    // A diagnostic's excerpt needs valid UTF-8, so these two errors use an empty source.
    const auto offset = static_cast<std::uint32_t>(read.error().offset);
    if (runtime::is_utf16(text)) {
      throw SchemaError{
          {{&ir_.store(Source(source.name(), ""))}, fmt::format("the schema cannot be read: {}", read.error().reason)}};
    }
    if (runtime::find_invalid_utf8(text) != std::string_view::npos) {
      throw SchemaError{{{&ir_.store(Source(source.name(), ""))}, "the schema is not valid UTF-8"}};
    }
    throw SchemaError{
        {{&source, offset, offset}, fmt::format("the schema cannot be read as JSON: {}", read.error().reason)}};
  }
  const Value* document = &ir_.store(read->value);
  Resource& resource = resources_.emplace_back(Resource{uri, document});
  SchemaRoot root = use_ == SchemaUse::conformance ? SchemaRoot{document} : find_schema_root(*document);
  resource.root = {root.json, &resource, {&source}};
  resource.wrapper_pointer = std::move(root.pointer);
  resources_by_uri_.emplace(uri, &resource);
  index_schema(resource.root, &resource, options_.schemas.dialect);
  return resource;
}

void ResourceRegistry::index_schema(Location schema, Resource* resource, Dialect dialect) {
  if (!schema.json->is(Kind::object)) return;
  if (schema.json == resource->root.json || schema.json->find(get_id_keyword(dialect)).is(Kind::string)) {
    dialect = find_dialect(schema.json->find("$schema")).value_or(dialect);
    schema.resource = resource = register_id(schema, resource, dialect);
  }
  for (const Member& keyword : schema.json->members()) {
    const std::string_view name = keyword.key.text();
    const Value value = keyword.value;
    if (name == "id" && value.is(Kind::string) && dialect != Dialect::draft4) {
      add_legacy_alias(schema, *resource, value.text());
    } else if (name == "$recursiveAnchor" && value.is_identical(Value::boolean(true))) {
      // It behaves as a dynamic anchor with an empty name.
      if (schema.json == resource->root.json) resource->dynamic_anchors.emplace("", schema);
    } else if (value.is(Kind::string) && !is_before_2019(dialect)) {
      if (name == "$anchor" || name == "$dynamicAnchor") resource->anchors.emplace(value.text(), schema);
      if (name == "$dynamicAnchor") resource->dynamic_anchors.emplace(value.text(), schema);
    } else if (value.is(Kind::object) && has_named_subschemas(name)) {
      for (const Member& named : value.members()) index_schema(get_member_location(schema, named), resource, dialect);
    } else if (value.is(Kind::object) && (is_applicator(name) || name == "contentSchema")) {
      index_schema(get_member_location(schema, keyword), resource, dialect);
    } else if (value.is(Kind::list) && (is_applicator(name) || name == "contentSchema")) {
      for (const Value& item : value.items())
        index_schema(get_element_location(get_member_location(schema, keyword), item), resource, dialect);
    }
  }
}

/// Outside draft 4, generators also use `id` as a label. It can be referred to, but never changes the base URI.
void ResourceRegistry::add_legacy_alias(const Location& schema, Resource& resource, std::string_view id) {
  if (use_ == SchemaUse::conformance) return;
  if (id.starts_with('#')) {
    resource.anchors.emplace(id.substr(1), schema);
  } else if (schema.json == resource.root.json) {
    resources_by_uri_.emplace(resolve_against_base(schema, id.substr(0, id.find('#'))), &resource);
  }
}

/// Registers the `$id` of `schema`, and returns the resource that its keywords belong to.
Resource* ResourceRegistry::register_id(const Location& schema, Resource* resource, Dialect dialect) {
  const Value id = schema.json->find(get_id_keyword(dialect));
  const bool is_overridden = is_before_2019(dialect) && !schema.json->find("$ref").is(Kind::absent);
  if (!id.is(Kind::string) || is_overridden) return resource;
  const std::string_view address = id.text().substr(0, id.text().find('#'));
  if (std::string uri = resolve_against_base(schema, address); uri != resource->uri) {
    if (schema.json != resource->root.json) {
      resource = &resources_.emplace_back(Resource{{}, resource->document, schema, resource});
      resource->root.resource = resources_by_root_[schema.json] = resource;
    }
    resource->uri = std::move(uri);
    resources_by_uri_.emplace(resource->uri, resource);
  }
  if (address.size() + 1 < id.size()) {
    resource->anchors.emplace(id.text().substr(address.size() + 1), Location{schema.json, resource, schema.span});
  }
  return resource;
}

Location ResourceRegistry::get_member_location(const Location& object, const Member& member) const {
  Location location = get_element_location(object, member.value);
  location.span = get_key_span(member.key, object.span);
  return location;
}

Location ResourceRegistry::get_element_location(const Location& list, const Value& element) const {
  const auto embedded = resources_by_root_.find(&element);
  const bool has_keys = element.is(Kind::object) && element.size() > 0;
  return {&element, embedded == resources_by_root_.end() ? list.resource : embedded->second,
          has_keys ? get_key_span(element.members().front().key, list.span) : list.span};
}

std::string ResourceRegistry::resolve_against_base(const Location& from, std::string_view reference) const {
  constexpr std::size_t max_uri_length = 2048;
  std::string uri = reference.empty() ? from.resource->uri : resolve_uri(from.resource->uri, reference);
  if (uri.size() > max_uri_length)
    throw_schema_error(from, fmt::format("resolves to a URI of {} bytes; the limit is {}", uri.size(), max_uri_length));
  return uri;
}

const Resource* ResourceRegistry::find_resource(const std::string& uri, const Location& from) {
  if (const auto cached = resources_by_uri_.find(uri); cached != resources_by_uri_.end()) return cached->second;
  constexpr std::size_t max_documents = 1000;
  if (sources_.size() >= max_documents)
    throw_schema_error(
        from, fmt::format("refers to {}, which exceeds the limit of {} documents", quote_code(uri), max_documents));
  if (const auto text = options_.schemas.resolve ? options_.schemas.resolve(uri) : std::nullopt) {
    return &add_document(uri, uri, *text);
  }
  const std::string path = decode_percent_escapes(uri);
  const auto text =
      options_.read_file && is_contained_path(path) ? options_.read_file(directory_ + path) : std::nullopt;
  return text ? &add_document(uri, directory_ + path, *text) : nullptr;
}

Location ResourceRegistry::resolve_reference(const Location& from, std::string_view reference) {
  const std::string_view address = reference.substr(0, reference.find('#'));
  const Resource* resource = address.empty() ? from.resource : find_resource(resolve_against_base(from, address), from);
  if (resource == nullptr) {
    throw_schema_error(
        from, fmt::format("refers to the unknown document {}", quote_code(resolve_against_base(from, address))),
        "references are never fetched: supply the document with --resolve PREFIX=DIR, or through the host's resolver");
  }
  const std::string fragment = decode_percent_escapes(reference.substr(std::min(address.size() + 1, reference.size())));
  Location target = resource->root;
  if (!fragment.empty() && fragment.front() != '/') {
    const auto anchor = resource->anchors.find(fragment);
    target = anchor == resource->anchors.end() ? Location() : anchor->second;
  } else {
    target = follow_pointer(*resource, fragment);
    // Draft 4 generators give a definition an `id`, yet write its references relative to the whole document.
    while (target.json == nullptr && resource->parent != nullptr &&
           get_vocabularies(*resource).dialect == Dialect::draft4) {
      resource = resource->parent;
      target = follow_pointer(*resource, fragment);
    }
  }
  if (target.json == nullptr)
    throw_schema_error(from, fmt::format("refers to {}, which does not exist", quote_code(reference)));
  return target;
}

/// `pointer` may start at the schema or at its wrapper. The result's `json` is null if the target does not exist.
Location ResourceRegistry::follow_pointer(const Resource& resource, std::string_view pointer) {
  const std::string& wrapper = resource.wrapper_pointer;
  if (pointer == wrapper || pointer.starts_with(wrapper + '/')) pointer.remove_prefix(wrapper.size());
  Location target = resource.root;
  bool is_definition = false;
  while (!pointer.empty() && target.json != nullptr) {
    const std::string token = take_pointer_token(pointer);
    target = find_child(target, token);
    if (!is_definition) target.name = {};
    is_definition = token == "$defs" || token == "definitions" || token == "schemas";
  }
  return target;
}

/// The result's `json` is null if there is no such child.
Location ResourceRegistry::find_child(const Location& from, const std::string& token) {
  const Value parent = *from.json;
  if (parent.is(Kind::list)) {
    const auto index = parse_pointer_index(token, parent.size());
    return index ? get_element_location(from, parent.items()[*index]) : Location();
  }
  if (!parent.is(Kind::object)) return {};
  runtime::Budget unlimited_budget;
  const auto [keys, is_new] = key_indexes_.try_emplace(from.json);
  if (is_new) {
    keys->second = runtime::ValueIndex(parent.size(), ir_.arena);
    for (const Member& member : parent.members()) keys->second.add(member.key, unlimited_budget);
  }
  const std::uint32_t index = keys->second.find(Value::string(ir_.arena.copy_text(token)), unlimited_budget);
  if (index == runtime::ValueIndex::npos) return {};
  Location child = get_member_location(from, parent.members()[index]);
  child.name = parent.members()[index].key.text();
  return child;
}

Vocabularies ResourceRegistry::get_vocabularies(const Resource& resource) {
  if (resource.vocabularies) return *resource.vocabularies;
  const Member* keyword = find_member_by_key(*resource.root.json, "$schema");
  resource.vocabularies = keyword != nullptr ? read_metaschema(get_member_location(resource.root, *keyword))
                          : resource.parent != nullptr
                              ? get_vocabularies(*resource.parent)
                              : Vocabularies{.dialect = options_.schemas.dialect, .is_declared = false};
  return *resource.vocabularies;
}

Vocabularies ResourceRegistry::read_metaschema(const Location& keyword) {
  if (!keyword.json->is(Kind::string))
    throw_schema_error(keyword, fmt::format("must be a string, not {}", runtime::format_preview(*keyword.json)));
  const std::optional<Dialect> dialect = find_dialect(*keyword.json);
  if (dialect && (use_ != SchemaUse::conformance || dialect == Dialect::draft2020_12 || dialect == Dialect::draft7)) {
    return {*dialect};
  }
  const std::string_view uri = keyword.json->text();
  const std::string_view standard = get_standard_metaschema_path(uri);
  if (standard == "schema") return {.dialect = options_.schemas.dialect, .is_declared = false};
  const Resource* metaschema =
      standard.empty() ? find_resource(resolve_against_base(keyword, uri.substr(0, uri.find('#'))), keyword) : nullptr;
  const Value declared = metaschema != nullptr ? metaschema->root.json->find("$vocabulary") : Value();
  if (!declared.is(Kind::object)) {
    const auto base = metaschema != nullptr ? find_dialect(metaschema->root.json->find("$schema")) : std::nullopt;
    if (base) return {*base};
    throw_schema_error(
        keyword, fmt::format("names the dialect {}, which is not supported", quote_code(uri)),
        "the dialects are 2020-12, 2019-09, drafts 7, 6 and 4, and metaschemas that build on them and can be resolved");
  }
  Vocabularies vocabularies{Dialect::draft2020_12, Vocabularies::core};
  for (const Member& vocabulary : declared.members()) {
    const std::optional<std::uint8_t> group = find_vocabulary_group(vocabulary.key.text());
    if (!group && !vocabulary.value.is_identical(Value::boolean(false))) {
      throw_schema_error(keyword, fmt::format("requires the unknown vocabulary {}", quote_code(vocabulary.key.text())));
    }
    vocabularies.groups |= group.value_or(0);
  }
  return vocabularies;
}

}  // namespace gatelang::lang
