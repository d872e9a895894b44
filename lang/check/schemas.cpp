// `schema "file"` types, their `with` blocks, and a JSON Schema used as a rule file.

#include <fmt/format.h>

#include <algorithm>

#include "check/checker.hpp"
#include "ir/type_queries.hpp"
#include "schema/reader.hpp"
#include "schema/translator.hpp"

namespace gatelang::lang {
namespace {

/// Returns `type` with full validation against `schema`, so that it runs before the field's `else` and the rules.
const Type& attach_schema(const Type& type, const Subschema* schema, IrContext& ir) {
  if (schema == nullptr || type.validates || type.is(TypeKind::unknown)) return type;
  Type& copy = ir.store(type);
  copy.schema = schema;
  copy.validates = true;
  copy.validates_early = true;
  return copy;
}

/// Returns the record of `type` if exactly one alternative accepts objects, and otherwise null.
const Record* find_only_record(const Type& type) {
  std::vector<const Type*> objects = flatten_union(type);
  std::erase_if(objects,
                [](const Type* leaf) { return (get_kind_mask(*leaf) & runtime::make_kind_mask(Kind::object)) == 0; });
  return objects.size() == 1 ? objects.front()->record : nullptr;
}

}  // namespace

void Checker::check_schema_file(std::string_view name, std::string_view text) {
  const Type& type = read_schema(name, text, {});
  register_schema_files();
  add_prelude();
  declare_symbols();
  const std::string_view file = name.substr(name.rfind('/') + 1);
  GuardDeclaration guard{.name = ir_.arena.copy_text(file.substr(0, file.find('.', 1))),
                         .span = {unit_.files.front().source},
                         .version = 1};
  guard.junk = get_default_junk();
  guard.output.type = &type;
  guard.masker = make_masker(guard);
  unit_.guards.push_back(&ir_.store(std::move(guard)));
}

const Type& Checker::read_schema(std::string_view name, std::string_view text, std::string_view fragment) {
  SchemaReader reader(options_, ir_, diagnostics_, SchemaUse::guard);
  const Subschema* schema = reader.read(name, text, fragment);
  schema_sources_.insert(schema_sources_.end(), reader.sources().begin(), reader.sources().end());
  return schema == nullptr ? get_primitive_type(TypeKind::unknown) : SchemaTranslator(ir_, false).translate(*schema);
}

void Checker::register_schema_files() {
  std::unordered_set<std::string_view> seen_names;
  for (const Source* source : schema_sources_) {
    if (seen_names.insert(source->name()).second) unit_.files.push_back({source, &ir_.store(Node{NodeKind::file})});
  }
}

const Type& Checker::check_schema_type(const Node& node) {
  const Type& type = find_schema(node[0]);
  const Node* amendments = node.find_child(NodeKind::amendments);
  if (amendments == nullptr || type.is(TypeKind::unknown)) return type;
  const Record* original = find_only_record(type);
  if (original == nullptr) {
    diagnostics_.add(get_span(node[0]),
                     fmt::format("`with` needs one object with `properties`, but this is {}", describe_type(type)),
                     "name a part of the schema, as in \"order.json#/$defs/Line\", or write a condition with `where`");
    return get_primitive_type(TypeKind::unknown);
  }
  const auto [amended, record] = begin_record(*amendments, original->name);
  amended.schema = type.schema;
  amended.validates = true;
  amend_record(record, *original, *amendments);
  return amended;
}

const Type& Checker::find_schema(const Node& path) {
  const std::string_view file = path.text.substr(0, path.text.find('#'));
  const std::string_view fragment = path.text.substr(file.size());
  const std::string name = resolve_path(*expressions_.source, file);
  const auto [known, is_new] =
      schemas_.try_emplace(name + std::string(fragment), &get_primitive_type(TypeKind::unknown));
  if (!is_new) return *known->second;
  constexpr std::size_t max_schemas = 1000;
  if (schemas_.size() > max_schemas) {
    diagnostics_.add(get_span(path),
                     fmt::format("cannot load {}: more than {} schemas are used", quote_code(name), max_schemas));
  } else if (const auto text = read_file(name, get_span(path))) {
    known->second = &read_schema(name, *text, fragment);
  }
  return *known->second;
}

/// On entry, `record` has only the fields of the `with` block. The other fields of `original` are inserted before them.
void Checker::amend_record(Record& record, const Record& original, const Node& node) {
  std::vector<Field> fields;
  for (const Field& field : original.fields) {
    const Field* amendment = record.find_field_or_let(field.key.text());
    if (amendment != nullptr && amendment->is_hidden)
      diagnostics_.add(amendment->span, fmt::format("the schema already declares {}", quote_code(field.key.text())),
                       "give the `let` another name");
    if (amendment != nullptr) continue;
    fields.emplace_back(field).type = &attach_schema(*field.type, field.type->schema, ir_);
  }
  const std::size_t inherited_count = fields.size();
  for (const Field& field : record.fields) {
    Field& merged = fields.emplace_back(field);
    const Field* declared = original.find_field(field.key.text());
    merged.type = declared != nullptr ? declared->type : &get_primitive_type(TypeKind::unknown);
    merged.optional = declared == nullptr || declared->optional;
  }
  record.fields = std::move(fields);
  record.additional_properties = original.additional_properties;
  record.slots.clear();
  for (const Field& field : record.fields) record.slots.emplace(field.key.text(), record.slots.size());
  check_members(record, node, inherited_count);

  for (Field& field : std::span(record.fields).subspan(inherited_count)) {
    const Field* declared = original.find_field(field.key.text());
    if (field.is_hidden) continue;
    if (declared == nullptr && (original.additional_properties == nullptr || field.type->is(TypeKind::unknown))) {
      const Type schema{.kind = TypeKind::record, .name = "the schema", .record = &original};
      expressions_.report_unknown_field(schema, field.key.text(), field.span);
    } else if (declared != nullptr && field.optional && !declared->optional) {
      diagnostics_.add(field.span, fmt::format("the schema requires {}", quote_code(field.key.text())));
    } else if (declared != nullptr && (get_kind_mask(*field.type) & get_kind_mask(*declared->type)) == 0) {
      diagnostics_.add(field.span,
                       fmt::format("the schema declares {} as {}, so it can never be {}", quote_code(field.key.text()),
                                   describe_shape(*declared->type), describe_shape(*field.type)));
    } else if (declared != nullptr && field.computed == nullptr) {
      field.type = &attach_schema(*field.type, declared->type->schema, ir_);
    }
  }
}

}  // namespace gatelang::lang
