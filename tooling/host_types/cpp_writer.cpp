// Writes a Module as a header of structs and enums, with the specialisations of `gatelang::Codec` for them.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "host_types/module.hpp"
#include "host_types/source_text.hpp"
#include "source/name_generator.hpp"
#include "values/number.hpp"

namespace gatelang::tooling::host_types {
namespace {

/// Also the lowercase object-like macros of the C library and of GNU dialects.
constexpr std::string_view cpp_keywords =
    " alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t char32_t class"
    " co_await co_return co_yield compl concept const const_cast consteval constexpr constinit continue contract_assert"
    " decltype default delete do double dynamic_cast else enum explicit export extern false float for friend goto if"
    " inline int long mutable namespace new noexcept not not_eq nullptr operator or or_eq private protected public"
    " register reinterpret_cast requires return short signed sizeof static static_assert static_cast struct switch"
    " template this thread_local throw true try typedef typeid typename typeof union unsigned using virtual void"
    " volatile wchar_t while xor xor_eq errno i386 linux math_errhandling stderr stdin stdout unix ";

std::string quote_cpp_string(std::string_view text) {
  std::string literal = "\"";
  for (const char character : text) {
    const bool needs_escape = character < ' ' || character > '~' || std::string_view("\"\\?").contains(character);
    literal +=
        needs_escape ? fmt::format("\\{:03o}", static_cast<unsigned char>(character)) : std::string(1, character);
  }
  literal += '"';
  return text.contains('\0') ? fmt::format("std::string_view({}, {})", literal, text.size()) : literal;
}

std::string reserve_cpp_identifier(lang::UniqueNameGenerator& names, std::string_view name) {
  const std::string identifier = names.reserve_name(to_snake_case(name));
  return is_keyword(identifier, cpp_keywords) ? identifier + '_' : identifier;
}

class CppWriter {
 public:
  explicit CppWriter(const Module& module)
      : module_(module),
        namespace_(to_snake_case(module.file_name.substr(0, module.file_name.rfind('.'))) + "_types"),
        is_complete_(module.definitions.size()) {}

  std::string write_header() {
    for (std::size_t index = 0; index < module_.definitions.size(); ++index) {
      const Definition& definition = module_.definitions[index];
      is_complete_[index] = definition.kind == Definition::Kind::set;
      if (is_complete_[index]) {
        write_enum(definition);
      } else {
        forward_declarations_ += fmt::format("struct {};\n", definition.name);
      }
    }
    write_structs();
    std::string accessors;
    lang::UniqueNameGenerator accessor_names;
    for (const HostGuard& guard : module_.guards) {
      accessors += fmt::format(
          "\nusing {0}Output = {1};\nusing {0}Result = gatelang::TypedResult<{0}Output>;\n"
          "using {6} = {7};\nusing {0}Guard = gatelang::TypedGuard<{0}Output, {2}, {6}>;\n\n"
          "{3}inline {0}Guard {4}(const gatelang::Rules& rules) {{\n  return {0}Guard(rules.guard({5}));\n}}\n",
          guard.prefix, format_type(guard.output),
          guard.given_index ? guard.prefix + "Given" : "gatelang::UntypedGiven", format_block_comment(guard.doc),
          accessor_names.reserve_name("get_" + to_snake_case(guard.prefix) + "_guard"), quote_cpp_string(guard.name),
          guard.partial_name, format_type(guard.partial_output));
    }
    return fmt::format(
        "{0}\n#pragma once\n\n#include <gatelang/typed.hpp>\n\nnamespace {1} {{\n\n{2}{3}\n}}  // namespace {1}\n\n"
        "namespace gatelang {{\n{4}{5}\n}}  // namespace gatelang\n\nnamespace {1} {{\n{6}\n}}  // namespace {1}\n",
        format_block_comment(describe_generated_file(module_.file_name, "cpp")), namespace_, forward_declarations_,
        types_, codec_declarations_, codec_definitions_, accessors);
  }

 private:
  /// Writes each struct after those that it contains by value. In a cycle, `format_type` uses a pointer.
  void write_structs() {
    std::vector<bool> is_visited = is_complete_;
    for (std::size_t root = 0; root < is_visited.size(); ++root) {
      // The flag of an entry is true once its dependencies have been pushed.
      for (std::vector<std::pair<std::size_t, bool>> pending{{root, false}}; !pending.empty();) {
        const auto [index, is_expanded] = pending.back();
        pending.pop_back();
        const Definition& definition = module_.definitions[index];
        if (is_expanded) {
          write_struct(definition);
          is_complete_[index] = true;
        }
        if (is_visited[index]) continue;
        is_visited[index] = true;
        pending.emplace_back(index, true);
        const auto push_dependencies = [&](const HostType& type) {
          for (const HostType& alternative : get_alternatives(type)) {
            if (alternative.is(HostType::Kind::named)) pending.emplace_back(alternative.definition_index, false);
          }
        };
        push_dependencies(definition.target);
        for (const HostField& field : definition.fields) push_dependencies(field.type);
      }
    }
  }

  /// `allows_incomplete` is true for the direct element of a container.
  std::string format_type(const HostType& type, bool allows_incomplete = false) const {
    switch (type.kind) {
      case HostType::Kind::null: return "std::monostate";
      case HostType::Kind::boolean: return "bool";
      case HostType::Kind::integer: return "std::int64_t";
      case HostType::Kind::number: return "double";
      case HostType::Kind::string: return "std::string";
      case HostType::Kind::list: return fmt::format("std::vector<{}>", format_type(type.operands[0], true));
      case HostType::Kind::map: return fmt::format("std::map<std::string, {}>", format_type(type.operands[1], true));
      case HostType::Kind::union_type: {
        if (type.operands.empty()) return "std::monostate";
        if (type.operands.back().is(HostType::Kind::null))
          return fmt::format("std::optional<{}>", format_type(remove_alternative(type, HostType::Kind::null)));
        std::string alternatives;
        for (const HostType& operand : type.operands)
          alternatives += (alternatives.empty() ? "" : ", ") + format_type(operand);
        return fmt::format("std::variant<{}>", alternatives);
      }
      case HostType::Kind::named: {
        const std::string& name = module_.definitions[type.definition_index].name;
        return allows_incomplete || is_complete_[type.definition_index]
                   ? name
                   : fmt::format("std::shared_ptr<const {}>", name);
      }
      default: return "gatelang::JsonText";
    }
  }

  void write_enum(const Definition& set) {
    lang::UniqueNameGenerator names;
    std::string enumerators;
    std::string members;
    for (const runtime::Value member : set.members) {
      const bool is_string = member.is(runtime::Kind::string);
      const std::string text = is_string ? std::string(member.text()) : format_json(member);
      const std::string name = reserve_cpp_identifier(names, text);
      enumerators += name == text ? fmt::format("  {},\n", name)
                                  : fmt::format("{}  {},\n", format_block_comment(format_json(member), "  "), name);
      const bool has_number = member.is_number() && std::isfinite(to_double(member));
      members += fmt::format("      {{{}, {}{}}},\n", quote_cpp_string(text), is_string,
                             has_number ? fmt::format(", {:a}", to_double(member)) : "");
    }
    types_ += fmt::format("\n{}enum class {} {{\n{}}};\n", format_block_comment(set.doc), set.name, enumerators);
    codec_declarations_ += fmt::format(
        "\ntemplate <>\nstruct Codec<::{0}::{1}> : EnumCodec<::{0}::{1}> {{\n"
        "  static constexpr std::array<EnumMember, {2}> members{{{{\n{3}  }}}};\n}};\n",
        namespace_, set.name, set.members.size(), members);
  }

  void write_struct(const Definition& definition) {
    types_ += "\n" + format_block_comment(definition.doc);
    if (definition.kind == Definition::Kind::alias) {
      types_ += fmt::format("struct {0} : {1} {{\n  using base_type = {1};\n}};\n", definition.name,
                            format_base_type(definition.target));
      const std::string base = fmt::format("::{}::{}::base_type", namespace_, definition.name);
      return write_codec(definition, fmt::format("  return Codec<{}>::decode(value, data);\n", base),
                         fmt::format("  Codec<{}>::encode(json, data);\n", base));
    }
    lang::UniqueNameGenerator names;
    std::string members;
    // Sets are decoded first, so a union rejects a record with another tag before it decodes nested values.
    std::string set_decoders;
    std::string other_decoders;
    std::string encoders;
    for (const HostField& field : definition.fields) {
      const std::string name = reserve_cpp_identifier(names, field.key);
      const std::string type = format_type(field.type);
      members += format_block_comment(field.doc, "  ");
      members += fmt::format("  {} {};\n", field.is_optional ? "std::optional<" + type + ">" : type, name);
      const std::string call = fmt::format("{}_member({}, data.{})", field.is_optional ? "optional" : "required",
                                           quote_cpp_string(field.key), name);
      const bool is_set = field.type.is(HostType::Kind::named) &&
                          module_.definitions[field.type.definition_index].kind == Definition::Kind::set;
      (is_set ? set_decoders : other_decoders) += fmt::format("  object.decode_{};\n", call);
      encoders += fmt::format("  object.encode_{};\n", call);
    }
    types_ += fmt::format("struct {} {{\n{}}};\n", definition.name, members);
    write_codec(definition,
                fmt::format("  ObjectDecoder object(value);\n{}{}  return object.{}();\n", set_decoders, other_decoders,
                            definition.is_open ? "is_valid" : "is_complete"),
                fmt::format("  ObjectEncoder object(json);\n{}  object.close();\n", encoders));
  }

  /// A union such as `string | blank` reduces to one type, which may not be a class.
  std::string format_base_type(const HostType& type) const {
    const bool is_class = !type.operands.empty() || type.is(HostType::Kind::string);
    return is_class ? format_type(type) : fmt::format("std::variant<{}>", format_type(type));
  }

  void write_codec(const Definition& definition, std::string_view decode_body, std::string_view encode_body) {
    const std::string type = fmt::format("::{}::{}", namespace_, definition.name);
    const bool uses_data = definition.kind == Definition::Kind::alias || !definition.fields.empty();
    codec_declarations_ += fmt::format(
        "\ntemplate <>\nstruct Codec<{0}> {{\n  static bool decode(Value value, {0}& data);\n"
        "  static void encode(std::string& json, const {0}& data);\n}};\n",
        type);
    codec_definitions_ += fmt::format(
        "\ninline bool Codec<{0}>::decode(Value value, {0}&{1}) {{\n{2}}}\n"
        "\ninline void Codec<{0}>::encode(std::string& json, const {0}&{1}) {{\n{3}}}\n",
        type, uses_data ? " data" : "", decode_body, encode_body);
  }

  const Module& module_;
  std::string namespace_;
  /// Whether each definition has been written, so that a later one can contain it by value.
  std::vector<bool> is_complete_;
  std::string forward_declarations_;
  std::string types_;
  std::string codec_declarations_;
  std::string codec_definitions_;
};

}  // namespace

std::string write_cpp(const Module& module) { return CppWriter(module).write_header(); }

}  // namespace gatelang::tooling::host_types
