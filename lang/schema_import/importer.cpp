// Generates declarations and comments, and assembles the rule file.

#include "schema_import/importer.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "json/accessors.hpp"
#include "json/writer.hpp"
#include "syntax/source_writer.hpp"
#include "text/token_list.hpp"

namespace gatelang::lang {
namespace {

constexpr std::string_view text_declaration =
    "# JSON Schema lets a string be blank. Remove `| blank` to reject blank strings.\n"
    "type Text = string | blank\n\n";
constexpr std::string_view exact_settings =
    "  # These two settings match the schema. Remove them to enable lossless coercion and the junk list.\n"
    "  exact\n"
    "  junk off\n";
/// A longer `title` is used as a description, not as a type name.
constexpr std::size_t max_name_title_length = 32;

}  // namespace

ImportResult import_schema(const Subschema& root, std::string_view name) { return Importer().run(root, name); }

ImportResult Importer::run(const Subschema& root, std::string_view name) {
  names_.reserve_name("Text");
  const std::string guard = make_guard_name(name).empty() ? "answer" : make_guard_name(name);
  const std::string doc = format_comment_lines("##", take_doc({&root}));
  const TypeExpression output = import_type({{&root}}, {"$", guard});
  const std::string notes = take_notes("  ");
  find_open_records();

  const auto has_form = [&](TypeDeclaration::Form form) {
    return std::ranges::contains(declarations_, form, &TypeDeclaration::form);
  };
  const bool has_open_record = has_form(TypeDeclaration::Form::record);
  const bool all_strict =
      !has_open_record && has_form(TypeDeclaration::Form::closed_record) && is_variable_name(output.text);
  std::string rules = "# Imported from a JSON Schema.";
  rules += has_open_record ? " A record that is not `strict` drops unknown keys, and reports them.\n\n" : "\n\n";
  if (uses_text_) rules += text_declaration;
  for (const std::size_t next : declaration_order_)
    rules += format_declaration(declarations_[next], all_strict) + "\n\n";
  rules += fmt::format("{}guard {} v1 {{\n{}{}  output {}{}\n}}\n", doc, guard, exact_settings, notes,
                       all_strict ? "strict " : "", output.text);
  return {std::move(rules), std::move(unsupported_)};
}

std::size_t Importer::add_declaration(TypeDeclaration::Form form, const Conjunction& sources,
                                      const ImportContext& context) {
  std::string name;
  for (const Subschema* source : sources) {
    const std::string_view title = runtime::fields::get_string(source->json, "title");
    if (name.empty()) name = make_type_name(source->name);
    if (name.empty() && title.size() <= max_name_title_length) name = make_type_name(title);
  }
  if (name.empty()) name = make_type_name(context.name_hint);
  declarations_.push_back({form, names_.reserve_name(name.empty() ? "Part" : name), context.path, take_doc(sources)});
  return declarations_.size() - 1;
}

std::string Importer::take_doc(const Conjunction& schemas) {
  std::string doc;
  for (const Subschema* schema : schemas) {
    if (!documented_.insert(schema).second) continue;
    const std::string_view title = runtime::fields::get_string(schema->json, "title");
    const std::string_view description = runtime::fields::get_string(schema->json, "description");
    const std::string_view format = runtime::fields::get_string(schema->json, "format");
    doc += fmt::format("{}\n", description.empty() && title.size() > max_name_title_length ? title : description);
    if (!format.empty() && !runtime::contains_token("date time date-time uuid email", format)) {
      doc += fmt::format("Format: {}\n", format);
    }
    if (const Value default_value = schema->json.find("default"); !default_value.is_null_or_absent()) {
      doc += "Default: ";
      runtime::write_preview(doc, default_value, 80);
      doc += '\n';
    }
  }
  return doc;
}

void Importer::report_unsupported(const ImportContext& context, std::string description) {
  if (std::ranges::contains(notes_, description)) return;
  notes_.push_back(description);
  unsupported_.push_back({context.path, std::move(description)});
}

std::string Importer::take_notes(std::string_view indent) {
  std::string lines;
  for (const std::string& note : notes_)
    lines += format_comment_lines(fmt::format("{}#", indent), "Not expressed: " + note);
  notes_.clear();
  return lines;
}

void Importer::find_open_records() {
  std::vector<std::vector<std::size_t>> users(declarations_.size());
  std::vector<std::size_t> pending;
  for (std::size_t index = 0; index < declarations_.size(); ++index) {
    for (const std::size_t used : declarations_[index].body.uses) users[used].push_back(index);
    if (declarations_[index].form == TypeDeclaration::Form::record) pending.push_back(index);
  }
  while (!pending.empty()) {
    const std::size_t next = pending.back();
    pending.pop_back();
    if (std::exchange(declarations_[next].contains_open_record, true)) continue;
    pending.insert(pending.end(), users[next].begin(), users[next].end());
  }
}

std::string Importer::format_declaration(const TypeDeclaration& declaration, bool all_strict) {
  using enum TypeDeclaration::Form;
  const bool is_closed = declaration.form == closed_record;
  if (is_closed && declaration.contains_open_record) {
    report_unsupported({declaration.path, {}},
                       "unknown keys are dropped, not rejected, because `strict` would also close the nested records");
  }
  const std::string comments = take_notes("") + format_comment_lines("##", declaration.doc);
  if (declaration.form == set) return fmt::format("{}set {} {}", comments, declaration.name, declaration.body.text);
  if (declaration.form == alias)
    return fmt::format("{}type {} = {}", comments, declaration.name, declaration.body.text);
  const bool is_strict = is_closed && !declaration.contains_open_record && !all_strict;
  return fmt::format("{}type {} {}{{{}{}}}{}", comments, declaration.name, is_strict ? "strict " : "",
                     declaration.body.text.empty() ? "" : "\n", declaration.body.text, declaration.suffix);
}

}  // namespace gatelang::lang
