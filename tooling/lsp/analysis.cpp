#include "lsp/analysis.hpp"

#include <algorithm>
#include <filesystem>

#include "internal/compiled_rules.hpp"
#include "json/syntax_errors.hpp"

namespace gatelang::tooling::lsp {
namespace {

/// An editor has no host functions, so an `extern fn` needs no implementation.
lang::CompileOptions make_analysis_options() {
  Options options;
  options.allow_unregistered_functions = true;
  return make_compile_options(options);
}

}  // namespace

NodePath find_node_path(const lang::Node& root, std::size_t offset) {
  NodePath path{&root};
  for (;;) {
    const auto children = path.back()->children;
    const auto child = std::ranges::upper_bound(children, offset, {}, &lang::Node::end);
    if (child == children.end() || (*child)->begin > offset) return path;
    path.push_back(*child);
  }
}

bool is_record_block(const lang::Node* node) {
  return node->is(lang::NodeKind::record_type) || node->is(lang::NodeKind::amendments);
}
bool is_file_reference(const lang::Node& node) {
  return node.is(lang::NodeKind::import) || node.is(lang::NodeKind::schema_type);
}

bool is_type_position(const lang::Node& parent, const lang::Node& child) {
  switch (parent.kind) {
    case lang::NodeKind::field:
    case lang::NodeKind::given:
    case lang::NodeKind::parameter:
    case lang::NodeKind::extern_function:
    case lang::NodeKind::type_declaration: return &parent[0] != &child;
    case lang::NodeKind::formula_clause: return parent[0].text == "returns" || parent[0].text == "calls";
    case lang::NodeKind::function: return &parent[0] != &child && &parent.last() != &child;
    case lang::NodeKind::chain: return &parent[0] != &child && parent[1].op == lang::Operator::is;
    case lang::NodeKind::spread:
    case lang::NodeKind::output:
    case lang::NodeKind::list_type:
    case lang::NodeKind::map_type:
    case lang::NodeKind::refined:
    case lang::NodeKind::union_type: return true;
    default: return false;
  }
}

Analysis::Analysis(std::string name, std::string text, const ReadImport& read_import)
    : name_(std::move(name)),
      text_(std::move(text)),
      bom_size_(text_.starts_with(runtime::byte_order_mark) ? runtime::byte_order_mark.size() : 0),
      line_index_(text_),
      options_(make_analysis_options()) {
  options_.read_file = [&](const std::string& path) { return read_import(*imports_.insert(path).first); };
  lang::check_rules(name_, text_, options_, compilation_);
  options_.read_file = nullptr;
}

const lang::Node& Analysis::get_tree(const lang::Source& source) const {
  return *std::ranges::find(unit().files, &source, &lang::ParsedFile::source)->syntax;
}

std::size_t Analysis::get_offset(runtime::Value position) const {
  // The source is empty if the file exceeds the size limit.
  return std::min(std::max(line_index_.get_offset(position), bom_size_) - bom_size_, source().text().size());
}

void Analysis::write_range(runtime::JsonWriter& writer, std::size_t begin, std::size_t end) const {
  line_index_.write_range(writer, begin + bom_size_, end + bom_size_);
}

std::optional<lang::Reference> Analysis::find_reference(std::size_t offset) const {
  const auto contains_offset = [&](const lang::Span& span) {
    return span.source == &source() && span.begin <= offset && offset < span.end;
  };
  for (const lang::Reference& reference : unit().references) {
    if (contains_offset(reference.use)) return reference;
  }
  for (const lang::Declaration* declaration : unit().declarations) {
    if (contains_offset(declaration->span)) return {{declaration->span, declaration->span, declaration->type}};
    if (declaration->function == nullptr) continue;
    for (const lang::Variable* parameter : declaration->function->parameters) {
      if (contains_offset(parameter->span)) return {{parameter->span, parameter->span, parameter->type}};
    }
  }
  for (const lang::GuardDeclaration* guard : unit().guards) {
    if (contains_offset(guard->span)) return {{guard->span, guard->span}};
  }
  for (const lang::Record* record : unit().records) {
    for (const lang::Field& field : record->fields) {
      if (contains_offset(field.span)) return {{field.span, field.span, field.type}};
      const lang::Variable* binding = field.binding;
      if (binding != nullptr && contains_offset(binding->span)) return {{binding->span, binding->span, binding->type}};
    }
  }
  return {};
}

const lang::Record* Analysis::find_record(const lang::Node& node) const {
  const auto found = std::ranges::find_if(unit().records, [&](const lang::Record* record) {
    return record->span.source == &source() && record->span.begin == node.begin;
  });
  return found == unit().records.end() ? nullptr : *found;
}

const lang::GuardDeclaration* Analysis::find_guard(const lang::Node& node) const {
  const lang::Node* name = node.find_child(lang::NodeKind::name);
  const auto found = std::ranges::find_if(
      unit().guards, [&](const lang::GuardDeclaration* guard) { return name == nullptr || guard->name == name->text; });
  return found == unit().guards.end() ? nullptr : *found;
}

const lang::Source* Analysis::find_imported_source(const lang::Node& node) const {
  const std::string_view file =
      node[0].text.substr(0, node.is(lang::NodeKind::import) ? node[0].text.size() : node[0].text.find('#'));
  return find_source((std::filesystem::path(name_).parent_path() / file).lexically_normal().string());
}

const lang::Source* Analysis::find_source(std::string_view name) const {
  const auto found =
      std::ranges::find(unit().files, name, [](const lang::ParsedFile& file) { return file.source->name(); });
  return found == unit().files.end() ? nullptr : found->source;
}

}  // namespace gatelang::tooling::lsp
