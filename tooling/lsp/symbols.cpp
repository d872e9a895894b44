// The outline of a document.

#include <algorithm>
#include <utility>
#include <vector>

#include "lsp/features.hpp"
#include "text/utf8.hpp"

namespace gatelang::tooling::lsp {
namespace {

enum class SymbolKind {
  name_space = 3,
  class_ = 5,
  method = 6,
  property = 7,
  field = 8,
  enumeration = 10,
  function = 12,
  variable = 13,
  constant = 14,
  key = 20,
  structure = 23,
};

constexpr std::pair<lang::NodeKind, SymbolKind> symbol_kinds[] = {
    {lang::NodeKind::set, SymbolKind::enumeration},      {lang::NodeKind::type_declaration, SymbolKind::structure},
    {lang::NodeKind::constant, SymbolKind::constant},    {lang::NodeKind::given, SymbolKind::variable},
    {lang::NodeKind::junk_list, SymbolKind::name_space}, {lang::NodeKind::junk_pattern, SymbolKind::key},
    {lang::NodeKind::guard, SymbolKind::class_},         {lang::NodeKind::ladder_step, SymbolKind::key},
    {lang::NodeKind::test, SymbolKind::function},        {lang::NodeKind::field, SymbolKind::field},
    {lang::NodeKind::amended, SymbolKind::field},        {lang::NodeKind::computed, SymbolKind::property},
    {lang::NodeKind::rule, SymbolKind::method},          {lang::NodeKind::let, SymbolKind::variable},
    {lang::NodeKind::function, SymbolKind::function},    {lang::NodeKind::extern_function, SymbolKind::function},
};

struct DocumentSymbol {
  const lang::Node* node;
  SymbolKind kind;
};

/// Appends the outermost symbols below `parent`.
void collect_symbols(const lang::Node& parent, std::vector<DocumentSymbol>& symbols) {
  for (const lang::Node* node : parent.children) {
    const auto* entry = std::ranges::find(symbol_kinds, node->kind, &std::pair<lang::NodeKind, SymbolKind>::first);
    if (entry == std::end(symbol_kinds)) {
      collect_symbols(*node, symbols);
    } else {
      symbols.push_back({node, entry->second});
    }
  }
}

void write_symbol_array(runtime::JsonWriter& writer, const Analysis& analysis,
                        const std::vector<DocumentSymbol>& symbols) {
  writer.begin_array();
  for (const auto& [node, kind] : symbols) {
    const lang::Node& name = node->is(lang::NodeKind::test) ? *node->find_child(lang::NodeKind::string) : (*node)[0];
    // The protocol forbids a blank name.
    writer.begin_object().write_member("name", runtime::is_blank(name.text) ? R"("")" : name.text);
    writer.write_member("kind", std::to_underlying(kind));
    analysis.write_range(writer.write_key("range"), node->begin, node->end);
    analysis.write_range(writer.write_key("selectionRange"), name.begin, name.end);
    std::vector<DocumentSymbol> children;
    collect_symbols(*node, children);
    if (!children.empty()) write_symbol_array(writer.write_key("children"), analysis, children);
    writer.end_object();
  }
  writer.end_array();
}

}  // namespace

void write_symbols(runtime::JsonWriter& writer, const Analysis& analysis) {
  std::vector<DocumentSymbol> symbols;
  collect_symbols(analysis.tree(), symbols);
  write_symbol_array(writer, analysis, symbols);
}

}  // namespace gatelang::tooling::lsp
