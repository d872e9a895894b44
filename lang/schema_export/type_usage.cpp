#include "schema_export/type_usage.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "ir/type_queries.hpp"

namespace gatelang::lang {
namespace {

std::vector<const Type*> get_child_types(const Type& type) {
  std::vector<const Type*> parts = type.alternatives;
  if (type.key != nullptr) parts.push_back(type.key);
  if (type.element != nullptr) parts.push_back(type.element->type);
  if (!type.is(TypeKind::record)) return parts;
  for (const Field& field : type.record->fields) {
    if (field.computed == nullptr) parts.push_back(field.type);
  }
  return parts;
}

}  // namespace

bool rejects_null_as_absent(const Field& field) {
  const bool accepts_null = (get_kind_mask(*field.type) & runtime::make_kind_mask(Kind::null)) != 0;
  return field.optional && !accepts_null && !field.has_fallback(Fallback::Kind::drop);
}

const Type& resolve_recursion(const Type& type) {
  return type.is(TypeKind::recursion) ? resolve_recursion(**type.target) : type;
}

const void* TypeUsage::get_identity(const Type& type) {
  if (type.is(TypeKind::record)) return type.record;
  if (type.is(TypeKind::set)) return type.members.data();
  if (type.is(TypeKind::ref)) return type.table;
  return &type;
}

TypeUsage::TypeUsage(const GuardDeclaration& guard) {
  struct Visit {
    const Type* type;
    bool is_exact;
    /// False for the second traversal of a type, which happens when an `exact` use of it is found.
    bool is_counted;
  };
  bool has_junk_list = !guard.junk.empty();
  bool has_text = false;
  for (std::vector<Visit> pending{{guard.output.type, guard.exact, true}}; !pending.empty();) {
    const Visit visit = pending.back();
    pending.pop_back();
    const Type& type = resolve_recursion(*visit.type);
    const bool is_exact = visit.is_exact || visit.type->exact || type.exact;
    const auto [entry, is_new] = uses_.try_emplace(get_identity(type));
    Use& use = entry->second;
    if (visit.is_counted) ++use.count;
    if (!is_new && (use.is_exact || !is_exact)) continue;
    use.is_exact = is_exact;
    for (const Type* part : get_child_types(type)) pending.push_back({part, is_exact, is_new});

    if (is_exact && type.schema != nullptr && type.is(TypeKind::record)) {
      has_exact_optional_in_schema_ |= std::ranges::any_of(type.record->fields, rejects_null_as_absent);
    }
    has_junk_list = has_junk_list || (type.junk != nullptr && !type.junk->apply_to({}).empty());
    const bool is_text = type.is(TypeKind::string) || type.is(TypeKind::any);
    has_text = has_text || (is_text && (type.junk == nullptr || !type.junk->changes.empty()));
    rejects_blanks_ = rejects_blanks_ || (type.is(TypeKind::string) && !type.allow_blank && type.conditions.empty());
  }
  checks_junk_ = has_junk_list && has_text;
}

DocCommentIndex::DocCommentIndex(const CompilationUnit& unit) : unit_(unit) {
  for (const Declaration* declaration : unit.declarations) {
    const bool is_type = declaration->syntax->is(NodeKind::set) || declaration->syntax->is(NodeKind::type_declaration);
    if (is_type && !declaration->span.source->is_standard()) types_.emplace(declaration->name, declaration);
  }
}

std::string DocCommentIndex::get_comment(const Type& type) const {
  const auto found = types_.find(type.name);
  if (found == types_.end()) return {};
  const Source& source = *found->second->span.source;
  const Node& syntax = *found->second->syntax;
  std::string doc = source.get_doc_comment(syntax.begin);
  if (!syntax.is(NodeKind::set)) return doc;
  for (const Node* member : syntax.children.subspan(1)) {
    const std::string comment = source.get_doc_comment(member->begin);
    if (!comment.empty()) doc += fmt::format("{}{}: {}", doc.empty() ? "" : "\n", member->text, comment);
  }
  return doc;
}

std::string DocCommentIndex::get_comment(const GuardDeclaration& guard) const {
  for (const ParsedFile& file : unit_.files) {
    if (file.source != guard.span.source || file.syntax == nullptr) continue;
    for (const Node* node : file.syntax->children) {
      if (node->is(NodeKind::guard) && (*node)[0].begin == guard.span.begin)
        return file.source->get_doc_comment(node->begin);
    }
  }
  return {};
}

}  // namespace gatelang::lang
