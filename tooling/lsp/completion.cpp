// Chooses the completion items for each syntactic position.

#include <algorithm>
#include <set>
#include <utility>

#include "ir/free_text.hpp"
#include "ir/type_queries.hpp"
#include "json/writer.hpp"
#include "lsp/completion_context.hpp"
#include "lsp/features.hpp"
#include "lsp/keyword_docs.hpp"
#include "lsp/partial_declaration.hpp"
#include "syntax/source_writer.hpp"

namespace gatelang::tooling::lsp {
namespace {

enum class ItemKind {
  function = 3,
  field = 5,
  variable = 6,
  type = 7,
  module = 9,
  keyword = 14,
  member = 20,
  constant = 21
};

/// Writes completion items as elements of the array that is open in `writer`.
class CompletionList {
 public:
  CompletionList(runtime::JsonWriter& writer, const Analysis& document, std::size_t token_start, std::size_t cursor)
      : writer_(writer), document_(document), token_start_(token_start), cursor_(cursor) {}

  void add_keywords(const PartialDeclaration& partial) {
    for (const KeywordInfo& keyword : get_keywords()) {
      if (partial.accepts_keyword(keyword.name))
        add_item(keyword.name, ItemKind::keyword, keyword.usage, keyword.summary);
    }
  }

  void add_names(CompletionContext& context) {
    const lang::Node& node = context.get_ancestor(0);
    const lang::Node& parent = context.get_ancestor(1);
    if (node.is(lang::NodeKind::string) && !parent.is(lang::NodeKind::template_string))
      return add_members_in_quotes(context);
    if (!node.is(lang::NodeKind::name)) return;
    const bool is_first = &parent[0] == &node;
    if (is_type_position(parent, node)) return add_types(context);
    if (is_first && context.get_ancestor(2).is(lang::NodeKind::amendments) && parent.is(lang::NodeKind::field))
      return add_variables(context);
    switch (parent.kind) {
      case lang::NodeKind::member: return add_fields(context.infer_type(parent[0], parent));
      case lang::NodeKind::key: return add_keys(context);
      case lang::NodeKind::junk_name:
        return is_first ? add_junk_lists(context) : add_junk_patterns(context, parent[0].text);
      case lang::NodeKind::low:
      case lang::NodeKind::high:
      case lang::NodeKind::size: return add_declarations(context, lang::NodeKind::constant, ItemKind::constant);
      case lang::NodeKind::test: return add_guards(context);
      case lang::NodeKind::stub:
        return is_first ? add_functions(context, lang::NodeKind::extern_function) : add_values(context);
      case lang::NodeKind::entry: return is_first ? add_fields(context.get_expected_type(2)) : add_values(context);
      case lang::NodeKind::assignment: return is_first ? add_variables(context) : add_values(context);
      case lang::NodeKind::else_clause: return add_fallbacks(context);
      case lang::NodeKind::formula_clause: return add_formula_names(context);
      default: return is_declaration_name(parent, is_first) ? void() : add_values(context);
    }
  }

 private:
  static bool is_declaration_name(const lang::Node& parent, bool is_first) {
    constexpr lang::NodeKind declaration_kinds[] = {lang::NodeKind::type_declaration,
                                                    lang::NodeKind::constant,
                                                    lang::NodeKind::given,
                                                    lang::NodeKind::junk_list,
                                                    lang::NodeKind::junk_pattern,
                                                    lang::NodeKind::guard,
                                                    lang::NodeKind::binding,
                                                    lang::NodeKind::ladder_step,
                                                    lang::NodeKind::field,
                                                    lang::NodeKind::rule,
                                                    lang::NodeKind::computed,
                                                    lang::NodeKind::let,
                                                    lang::NodeKind::function,
                                                    lang::NodeKind::extern_function,
                                                    lang::NodeKind::parameter,
                                                    lang::NodeKind::lambda};
    return parent.is(lang::NodeKind::set) || parent.is(lang::NodeKind::error) ||
           (is_first && std::ranges::contains(declaration_kinds, parent.kind));
  }

  /// Ignores duplicate labels. Items sort in insertion order.
  void add_item(std::string_view label, ItemKind kind, std::string_view detail = {},
                std::string_view documentation = {}) {
    if (label.ends_with(PartialDeclaration::placeholder) || !labels_.emplace(label, kind == ItemKind::function).second)
      return;
    writer_.begin_object().write_member("label", label).write_member("kind", std::to_underlying(kind));
    if (!detail.empty()) writer_.write_member("detail", detail);
    if (!documentation.empty()) writer_.write_member("documentation", documentation);
    // Clients compare `sortText` as a string, so the offset gives every index the same number of digits.
    writer_.write_member("sortText", std::to_string(10'000'000 + item_count_++));
    document_.write_range(writer_.write_key("textEdit").begin_object().write_key("range"), token_start_, cursor_);
    writer_.write_member("newText", label).end_object().end_object();
  }

  /// Skips a field whose name needs quotes, because it is not valid at the placeholder.
  void add_value(std::string_view name, ItemKind kind, const lang::Type* type, const lang::Span& span) {
    const bool is_quoted =
        span.source != nullptr && span.text().find_first_of("\"`") == 0 && !lang::is_identifier(name);
    if (is_quoted) return;
    const bool has_type = type != nullptr && !type->is(lang::TypeKind::unknown);
    add_item(name, kind, has_type ? lang::describe_type(*type) : "",
             span.source != nullptr ? span.source->get_doc_comment(span.begin) : "");
  }

  void add_declarations(const CompletionContext& context, lang::NodeKind syntax, ItemKind kind) {
    for (const lang::Declaration* declaration : context.analysis().unit().declarations) {
      if (!declaration->syntax->is(syntax)) continue;
      const bool is_value = kind == ItemKind::constant || kind == ItemKind::variable;
      add_item(declaration->name, kind,
               is_value && declaration->type != nullptr ? lang::describe_type(*declaration->type) : "",
               declaration->span.source->get_doc_comment(declaration->syntax->begin));
    }
  }

  /// The detail of each item is the function's signature.
  void add_functions(const CompletionContext& context, lang::NodeKind syntax) {
    for (const lang::Declaration* declaration : context.analysis().unit().declarations) {
      const lang::Node& node = *declaration->syntax;
      if (!node.is(syntax)) continue;
      const lang::Node& result_type = node[node.children.size() - (syntax == lang::NodeKind::function ? 2 : 1)];
      const lang::Source* source = declaration->span.source;
      add_item(declaration->name, ItemKind::function, lang::Span{source, node[0].begin, result_type.end}.summarize(),
               source->get_doc_comment(node.begin));
    }
  }

  void add_types(const CompletionContext& context) {
    if (context.get_ancestor(1).is(lang::NodeKind::spread))
      return add_declarations(context, lang::NodeKind::type_declaration, ItemKind::type);
    add_declarations(context, lang::NodeKind::set, ItemKind::type);
    if (context.get_ancestor(1).is(lang::NodeKind::formula_clause) && context.get_ancestor(1)[0].text == "calls")
      return;
    for (const KeywordInfo& keyword : get_primitive_types())
      add_item(keyword.name, ItemKind::type, {}, keyword.summary);
    if (context.get_ancestor(1).is(lang::NodeKind::output))
      add_item("text", ItemKind::type, {}, "Free text, which is not parsed.");
    add_declarations(context, lang::NodeKind::type_declaration, ItemKind::type);
  }

  void add_fields(const lang::Type& type) {
    for (const lang::Field* field : collect_fields(type))
      add_value(field->key.text(), ItemKind::field, field->type, field->span);
  }

  void add_keys(CompletionContext& context) {
    const lang::Node& owner = context.get_ancestor(2);
    if (owner.is(lang::NodeKind::unique)) return add_fields(get_element_type(context.get_declared_type(3)));
    add_fields(get_element_type(context.infer_type(owner[0], owner[0])));
  }

  void add_formula_names(CompletionContext& context) {
    const std::string_view clause = context.get_ancestor(1)[0].text;
    if (clause == "samples") return add_values(context);
    if (clause == "over") add_declarations(context, lang::NodeKind::type_declaration, ItemKind::type);
    if (clause == "over" || clause == "examples" || clause == "defines") return add_variables(context);
    for (const lang::Variable& variable : context.collect_variables()) {
      if (variable.name == context.get_ancestor(2)[0][1].text) add_fields(get_element_type(*variable.type));
    }
  }

  void add_junk_lists(const CompletionContext& context) {
    add_declarations(context, lang::NodeKind::junk_list, ItemKind::module);
    if (context.get_ancestor(2).children.size() == 1 && !context.get_ancestor(3).is(lang::NodeKind::without))
      add_item("off", ItemKind::keyword, {}, "No junk check.");
  }

  void add_junk_patterns(const CompletionContext& context, std::string_view list) {
    const auto& declarations = context.analysis().unit().declarations;
    const auto found = std::ranges::find_if(declarations, [&](const lang::Declaration* declaration) {
      return declaration->name == list && declaration->syntax->is(lang::NodeKind::junk_list);
    });
    if (found == declarations.end()) return;
    for (const lang::JunkPattern* pattern : (*found)->junk) add_item(pattern->rule.name, ItemKind::member);
  }

  void add_guards(const CompletionContext& context) {
    for (const lang::GuardDeclaration* guard : context.analysis().unit().guards)
      add_item(guard->name, ItemKind::module);
  }

  void add_variables(const CompletionContext& context) {
    for (const lang::Variable& variable : context.collect_variables())
      add_value(variable.name, ItemKind::variable, variable.type, variable.span);
  }

  void add_fallbacks(CompletionContext& context) {
    const auto has_free_text_rules = [](const lang::Type* type) {
      return lang::find_free_text_rules(*type) != nullptr;
    };
    if (std::ranges::any_of(lang::flatten_union(context.get_expected_type(0)), has_free_text_rules)) {
      const KeywordInfo& keyword = get_redact_keyword();
      add_item(keyword.name, ItemKind::keyword, keyword.usage, keyword.summary);
    }
    add_values(context);
  }

  void add_values(CompletionContext& context) {
    for (const std::string& member : format_members(context.get_expected_type(0))) add_item(member, ItemKind::member);
    add_variables(context);
    add_declarations(context, lang::NodeKind::given, ItemKind::variable);
    add_declarations(context, lang::NodeKind::constant, ItemKind::constant);
    const lang::Node& parent = context.get_ancestor(1);
    if (parent.is(lang::NodeKind::chain) &&
        (parent[1].op == lang::Operator::in || parent[1].op == lang::Operator::not_in)) {
      add_declarations(context, lang::NodeKind::set, ItemKind::type);
    }
    add_functions(context, lang::NodeKind::function);
    add_functions(context, lang::NodeKind::extern_function);
    for (const KeywordInfo& keyword : get_special_forms())
      add_item(keyword.name, ItemKind::function, keyword.usage, keyword.summary);
    for (const runtime::Builtin& builtin : context.analysis().options().functions.standard) {
      add_item(builtin.name, ItemKind::function, builtin.usage, builtin.summary);
    }
    for (const char* literal : {"true", "false", "null"}) add_item(literal, ItemKind::constant);
  }

  /// Each item replaces the text from the opening quote to the cursor.
  void add_members_in_quotes(CompletionContext& context) {
    token_start_ = context.get_ancestor(0).begin + 1;
    for (const std::string& member : format_members(context.get_expected_type(0))) {
      if (member.starts_with('"')) add_item(member.substr(1, member.size() - 2), ItemKind::member);
    }
  }

  /// Returns the set members of `type` as rule-file literals.
  static std::vector<std::string> format_members(const lang::Type& type) {
    std::vector<std::string> members;
    for (const lang::Type* alternative : lang::flatten_union(type)) {
      for (const runtime::Value member : alternative->members) {
        std::string& formatted = members.emplace_back();
        runtime::write_json(formatted, member);
        for (auto offset = formatted.find("${"); offset != formatted.npos; offset = formatted.find("${", offset + 2))
          formatted.insert(offset, 1, '\\');
      }
    }
    return members;
  }

  runtime::JsonWriter& writer_;
  const Analysis& document_;
  std::size_t token_start_;
  std::size_t cursor_;
  /// Each label is paired with whether it names a function, because a field and a function can have the same name.
  std::set<std::pair<std::string, bool>> labels_;
  std::size_t item_count_ = 0;
};

}  // namespace

void write_completions(runtime::JsonWriter& writer, const Workspace& workspace, const Analysis& analysis,
                       std::size_t offset) {
  const PartialDeclaration partial(analysis, offset);
  CompletionList completions(writer.begin_array(), analysis, partial.token_start(), offset);
  if (std::optional<std::string> text = partial.complete_document()) {
    CompletionContext context(workspace, analysis.name(), std::move(*text), partial.token_start());
    completions.add_names(context);
  }
  completions.add_keywords(partial);
  writer.end_array();
}

}  // namespace gatelang::tooling::lsp
