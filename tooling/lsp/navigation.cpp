// Hover, go to definition and find references.

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include "ir/type_queries.hpp"
#include "lsp/features.hpp"
#include "lsp/keyword_docs.hpp"
#include "rendering/text_formatting.hpp"
#include "text/utf8.hpp"

namespace gatelang::tooling::lsp {
namespace {

/// Moves a cursor that is directly after a name onto the name's last byte.
std::size_t snap_to_name(const Analysis& analysis, std::size_t offset) {
  const auto is_on_name = [&](std::size_t candidate) {
    return find_node_path(analysis.tree(), candidate).back()->is(lang::NodeKind::name);
  };
  return offset > 0 && !is_on_name(offset) && is_on_name(offset - 1) ? offset - 1 : offset;
}

/// Returns `code` in a code fence, followed by `prose`. Both are escaped so that they cannot inject Markdown.
std::string format_hover_markdown(std::string_view code, std::string_view prose) {
  std::size_t run_length = 0;
  std::size_t max_run_length = 2;
  for (const char character : code)
    max_run_length = std::max(max_run_length, run_length = character == '`' ? run_length + 1 : 0);
  std::string markdown = fmt::format("{0}gatelang\n{1}\n{0}\n", std::string(max_run_length + 1, '`'), code);
  for (const char character : prose) {
    if (std::string_view("\\`*_[]<>&#~|").contains(character)) markdown += '\\';
    markdown += character;
  }
  return markdown;
}

/// Returns the source of `node`, dedented and truncated.
std::string quote_definition(const lang::Source& source, const lang::Node& node) {
  constexpr std::size_t max_line_count = 16;
  constexpr std::size_t max_line_bytes = 160;
  const std::size_t indentation = source.get_line_text(source.get_line(node.begin)).find_first_not_of(" \t");
  const std::vector<std::string_view> lines = split_lines(lang::Span{&source, node.begin, node.end}.text());
  std::string quote;
  for (std::string_view line : std::span(lines).first(std::min(lines.size(), max_line_count))) {
    line.remove_prefix(std::min({indentation, line.find_first_not_of(" \t"), line.size()}));
    if (line.ends_with('\r')) line.remove_suffix(1);
    std::size_t length = std::min(line.size(), max_line_bytes);
    while (length < line.size() && runtime::is_continuation_byte(line[length])) ++length;
    quote.append(quote.empty() ? "" : "\n").append(line.substr(0, length)).append(length < line.size() ? "…" : "");
  }
  return lines.size() > max_line_count ? quote + "\n  …" : quote;
}

std::string describe_reference(const Analysis& analysis, const lang::Reference& reference) {
  if (reference.builtin != nullptr && reference.definition.source == nullptr)
    return format_hover_markdown(reference.builtin->usage, reference.builtin->summary);
  const bool has_type = reference.type != nullptr && !reference.type->is(lang::TypeKind::unknown);
  const std::string type = has_type ? fmt::format("It is {}.", lang::describe_type(*reference.type)) : "";
  const lang::Source* source = reference.definition.source;
  const NodePath path =
      source == nullptr ? NodePath() : find_node_path(analysis.get_tree(*source), reference.definition.begin);
  const lang::Node* definition = path.size() > 2 ? path[path.size() - 2] : nullptr;
  const auto defines = [&](auto... kinds) { return definition != nullptr && (definition->is(kinds) || ...); };
  const bool shows_type = defines(lang::NodeKind::field, lang::NodeKind::given, lang::NodeKind::set,
                                  lang::NodeKind::type_declaration, lang::NodeKind::junk_list, lang::NodeKind::guard,
                                  lang::NodeKind::function, lang::NodeKind::extern_function);
  if (!shows_type &&
      !defines(lang::NodeKind::computed, lang::NodeKind::let, lang::NodeKind::amended, lang::NodeKind::constant))
    return format_hover_markdown(reference.use.text(), type);
  const std::string doc = source->get_doc_comment(definition->begin);
  return format_hover_markdown(quote_definition(*source, *definition),
                               shows_type ? doc : type + (doc.empty() ? "" : "\n\n") + doc);
}

/// Returns the keyword, primitive type or special form at `offset`, or null. The checker records no reference for
/// these.
const KeywordInfo* find_keyword(const Analysis& analysis, std::size_t offset) {
  const NodePath path = find_node_path(analysis.tree(), offset);
  const lang::Node& node = *path.back();
  const auto find = [](std::span<const KeywordInfo> keywords, auto matches_name) {
    const auto entry = std::ranges::find_if(keywords, matches_name, &KeywordInfo::name);
    return entry == keywords.end() ? nullptr : &*entry;
  };
  if (node.is(lang::NodeKind::name)) {
    const lang::Node& parent = *path[path.size() - 2];
    const auto is_name = [&](std::string_view name) { return name == node.text; };
    if (parent.is(lang::NodeKind::call) && &parent[0] == &node) return find(get_special_forms(), is_name);
    if (parent.is(lang::NodeKind::else_clause) && is_name(get_redact_keyword().name)) return &get_redact_keyword();
    return is_type_position(parent, node) ? find(get_primitive_types(), is_name) : nullptr;
  }
  // A keyword is either a node itself or the first token of a node.
  const std::string_view text = analysis.source().text().substr(node.begin);
  if (node.is(lang::NodeKind::file) || node.is(lang::NodeKind::error) || node.is(lang::NodeKind::string))
    return nullptr;
  return find(get_keywords(),
              [&](std::string_view name) { return text.starts_with(name) && offset < node.begin + name.size(); });
}

}  // namespace

void write_hover(runtime::JsonWriter& writer, const Analysis& analysis, std::size_t offset) {
  offset = snap_to_name(analysis, offset);
  const std::optional<lang::Reference> reference = analysis.find_reference(offset);
  const KeywordInfo* keyword = reference ? nullptr : find_keyword(analysis, offset);
  if (!reference && keyword == nullptr) {
    writer.write_null();
    return;
  }
  const std::string markdown =
      reference ? describe_reference(analysis, *reference) : format_hover_markdown(keyword->usage, keyword->summary);
  writer.begin_object().write_key("contents").begin_object();
  writer.write_member("kind", "markdown").write_member("value", markdown).end_object();
  if (reference) analysis.write_range(writer.write_key("range"), reference->use.begin, reference->use.end);
  writer.end_object();
}

void write_definition(runtime::JsonWriter& writer, const Workspace& workspace, const Analysis& analysis,
                      std::size_t offset) {
  const NodePath path = find_node_path(analysis.tree(), offset);
  lang::Span target = analysis.find_reference(snap_to_name(analysis, offset)).value_or(lang::Reference()).definition;
  const lang::Node& parent = *path[path.size() > 1 ? path.size() - 2 : 0];
  if (is_file_reference(parent) && &parent[0] == path.back()) target = {analysis.find_imported_source(parent)};
  // A standard module has no file to open.
  if (target.source == nullptr || target.source->is_standard()) {
    writer.write_null();
  } else {
    workspace.write_location(writer, analysis, target);
  }
}

void write_references(runtime::JsonWriter& writer, const Workspace& workspace, const Analysis& analysis,
                      std::size_t offset, bool includes_declaration) {
  const lang::Span definition =
      analysis.find_reference(snap_to_name(analysis, offset)).value_or(lang::Reference()).definition;
  // The checker can record one use several times, for example in a record that is spread into others.
  std::map<std::pair<std::string_view, std::uint32_t>, lang::Span> locations;
  const auto add_location = [&](const lang::Span& span) {
    if (definition.source != nullptr && !span.source->is_standard())
      locations.try_emplace({span.source->name(), span.begin}, span);
  };
  if (includes_declaration) add_location(definition);
  for (const lang::Reference& reference : analysis.unit().references) {
    if (reference.definition.source == definition.source && reference.definition.begin == definition.begin)
      add_location(reference.use);
  }
  writer.begin_array();
  for (const auto& [position, span] : locations) workspace.write_location(writer, analysis, span);
  writer.end_array();
}

}  // namespace gatelang::tooling::lsp
