#include "internal/type_json.hpp"

#include <fmt/format.h>

#include "formula/input.hpp"
#include "gatelang/formula.hpp"
#include "ir/type_queries.hpp"

namespace gatelang {
namespace {

/// Types share their parts, so the expanded form of a small declaration can be exponentially large.
constexpr std::size_t max_type_json_bytes = std::size_t{16} << 20;

const lang::Type& read_named_type(std::string_view type_name) {
  if (type_name == "time") return lang::get_time_type();
  if (type_name == "null") return lang::get_primitive_type(lang::TypeKind::null);
  if (type_name == "any") return lang::get_primitive_type(lang::TypeKind::any);
  const lang::Type* type = lang::find_input_type(type_name);
  if (type == nullptr) throw_malformed_member("type");
  return *type;
}

const lang::Type& read_record_type(std::span<const runtime::Value> fields, lang::IrContext& ir) {
  lang::Record& record = ir.store(lang::Record{});
  for (const runtime::Value json : fields) {
    lang::Field field;
    field.key = ir.intern(require_serialized_member(json, "name", make_kind_mask(runtime::Kind::string)).text());
    field.type = &read_type_json(require_serialized_member(json, "type", type_json_kinds), ir);
    field.optional = require_serialized_member(json, "optional", make_kind_mask(runtime::Kind::boolean)).as_bool();
    if (!record.add_field(field)) throw_malformed_member("name");
  }
  return ir.store(lang::Type{.kind = lang::TypeKind::record, .record = &record});
}

void write_type_to(std::string& out, const lang::Type& declared) {
  using lang::TypeKind;
  if (out.size() > max_type_json_bytes)
    throw Error(fmt::format("the types of the formula's inputs exceed {} bytes of JSON", max_type_json_bytes));
  const lang::Type& type = declared.is(TypeKind::ref) ? lang::resolve_type(declared) : declared;
  runtime::JsonWriter writer(out);
  if (type.is(TypeKind::set)) {
    writer.begin_object().write_member("set", runtime::Value::list(type.members.data(), type.members.size()));
  } else if (type.is(TypeKind::list) || type.is(TypeKind::map)) {
    writer.begin_object().write_key(type.is(TypeKind::list) ? "list" : "map");
    write_type_json(writer, *type.element->type);
  } else if (type.is(TypeKind::union_type)) {
    writer.begin_object().write_key("union").begin_array();
    for (const lang::Type* alternative : type.alternatives) write_type_json(writer, *alternative);
    writer.end_array();
  } else if (type.is(TypeKind::record)) {
    writer.begin_object().write_key("record").begin_array();
    for (const lang::Field& field : type.record->fields) {
      if (field.is_hidden) continue;
      writer.begin_object().write_member("name", field.key).write_member("optional", field.optional).write_key("type");
      write_type_json(writer, *field.type);
      writer.end_object();
    }
    writer.end_array();
  } else {
    writer.write_value(type.is(TypeKind::null) ? "null" : lang::get_input_type_name(type));
    return;
  }
  writer.end_object();
}

}  // namespace

void throw_malformed_member(std::string_view key) {
  throw FormulaError("bad_input", fmt::format("the serialized formula has a missing or invalid `{}`", key));
}

runtime::Value require_serialized_member(runtime::Value object, std::string_view key, runtime::KindMask kinds) {
  if (const runtime::Value member = object.find(key); member.is_any(kinds)) return member;
  throw_malformed_member(key);
}

void write_type_json(runtime::JsonWriter& writer, const lang::Type& type) {
  write_type_to(writer.begin_raw_value(), type);
}

const lang::Type& read_type_json(runtime::Value json, lang::IrContext& ir) {
  using lang::TypeKind;
  using runtime::Kind;
  if (json.is(Kind::string)) return read_named_type(json.text());
  if (!json.is(Kind::object) || json.size() != 1) throw_malformed_member("type");
  const auto [key, operand] = json.members().front();
  if (key.text() == "list" || key.text() == "map") {
    const bool is_map = key.text() == "map";
    const lang::Type& element = read_type_json(operand, ir);
    return ir.store(lang::Type{.kind = is_map ? TypeKind::map : TypeKind::list,
                               .depth = element.depth + 1,
                               .element = &ir.store(lang::Slot{&element}),
                               .key = is_map ? &lang::get_primitive_type(TypeKind::string) : nullptr});
  }
  if (!operand.is(Kind::list)) throw_malformed_member("type");
  if (key.text() == "record") return read_record_type(operand.items(), ir);
  if (key.text() == "set") return ir.store(lang::Type{.kind = TypeKind::set, .members = operand.items()});
  if (key.text() != "union" || operand.size() == 0) throw_malformed_member("type");
  lang::Type type{.kind = TypeKind::union_type};
  for (const runtime::Value alternative : operand.items())
    type.alternatives.push_back(&read_type_json(alternative, ir));
  return ir.store(std::move(type));
}

}  // namespace gatelang
