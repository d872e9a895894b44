#include "replay/row_counts.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include "ir/reachable_nodes.hpp"
#include "ir/type_queries.hpp"

namespace gatelang::tooling {
namespace {

/// The types that one value may have been checked against. It has several only below a union.
using CandidateTypes = std::vector<const lang::Type*>;

void add_candidate_type(CandidateTypes& candidates, const lang::Type& type) {
  for (const lang::Type* alternative : lang::flatten_union(type)) {
    if (std::ranges::find(candidates, alternative) == candidates.end()) candidates.push_back(alternative);
  }
}

/// Returns false if a field with a set type, such as a union's tag, shows that `object` is not of this record type.
bool matches_record_tags(runtime::Value object, const lang::Record& record) {
  return std::ranges::all_of(record.fields, [&](const lang::Field& field) {
    if (!field.type->is(lang::TypeKind::set)) return true;
    const runtime::Value tag = object.find(field.key.text());
    return !tag.is(runtime::Kind::string) || std::ranges::any_of(field.type->members, [&](runtime::Value member) {
      return member.is(runtime::Kind::string) && member.text() == tag.text();
    });
  });
}

std::uint64_t count_nested_rows(runtime::Value value, CandidateTypes types);

std::uint64_t count_list_rows(runtime::Value list, const CandidateTypes& types) {
  std::uint64_t row_count = 0;
  CandidateTypes element_types;
  for (const lang::Type* type : types) {
    if (!type->is(lang::TypeKind::list)) continue;
    if (type->one_per != nullptr) row_count = list.size();
    add_candidate_type(element_types, *type->element->type);
  }
  for (const runtime::Value item : list.items()) row_count += count_nested_rows(item, element_types);
  return row_count;
}

std::uint64_t count_nested_rows(runtime::Value value, CandidateTypes types) {
  if (value.is(runtime::Kind::list)) return count_list_rows(value, types);
  if (!value.is(runtime::Kind::object)) return 0;
  std::erase_if(types, [&](const lang::Type* type) {
    return type->is(lang::TypeKind::record) && !matches_record_tags(value, *type->record);
  });
  std::uint64_t row_count = 0;
  for (const auto& [key, member] : value.members()) {
    if (!member.is(runtime::Kind::list) && !member.is(runtime::Kind::object)) continue;
    CandidateTypes member_types;
    for (const lang::Type* type : types) {
      if (type->is(lang::TypeKind::map)) add_candidate_type(member_types, *type->element->type);
      const lang::Field* field = type->is(lang::TypeKind::record) ? type->record->find_field(key.text()) : nullptr;
      if (field != nullptr && field->computed == nullptr) add_candidate_type(member_types, *field->type);
    }
    if (!member_types.empty()) row_count += count_nested_rows(member, member_types);
  }
  return row_count;
}

}  // namespace

bool can_fill_rows(const lang::GuardDeclaration& guard) {
  return std::ranges::any_of(lang::collect_reachable_nodes(std::array{&guard}).one_pers,
                             [](const lang::OnePer* one_per) { return one_per->fill != nullptr; });
}

RowCounts count_rows(const lang::GuardDeclaration& guard, const runtime::CheckResult& result) {
  const std::uint64_t total = count_nested_rows(result.value, lang::flatten_union(*guard.output.type));
  const auto filled =
      static_cast<std::uint64_t>(std::ranges::count(result.findings, Action::filled, &runtime::Finding::action));
  return {total, std::min(total, filled + result.findings_omitted)};
}

}  // namespace gatelang::tooling
