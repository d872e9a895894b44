// Flattens each type into union alternatives, and pairs the old alternatives with the new ones.

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <ranges>
#include <unordered_map>
#include <utility>

#include "diff/comparison.hpp"
#include "ir/type_queries.hpp"
#include "text/utf8.hpp"
#include "values/number.hpp"

namespace gatelang::tooling::diff {
namespace {

using Alternatives = std::vector<UnionAlternative>;

void apply_modifiers(UnionAlternative& alternative, ComparisonContext& context) {
  const lang::Type& type = *alternative.type;
  if (type.exact && !std::exchange(alternative.modifiers.exact, true)) context.exact_origin_path = context.path;
  if (type.strict && !std::exchange(alternative.modifiers.strict, true)) context.strict_origin_path = context.path;
  if (type.junk != nullptr) {
    alternative.modifiers.junk = type.junk->apply_to(std::move(alternative.modifiers.junk));
    context.junk_origin_path = context.path;
  }
  if (type.validates && !type.validates_early) alternative.schemas.push_back(type.schema);
  alternative.conditions.insert(alternative.conditions.end(), type.conditions.begin(), type.conditions.end());
}

void add_alternative(Alternatives& alternatives, UnionAlternative alternative) {
  alternative.members.assign(alternative.type->members.begin(), alternative.type->members.end());
  const auto is_mergeable_set = [&](const UnionAlternative& other) {
    return other.is(lang::TypeKind::set) && other.conditions.empty() && other.schemas == alternative.schemas &&
           other.modifiers.exact == alternative.modifiers.exact;
  };
  const auto set =
      is_mergeable_set(alternative) ? std::ranges::find_if(alternatives, is_mergeable_set) : alternatives.end();
  if (set == alternatives.end()) return alternatives.push_back(std::move(alternative));
  set->members.insert(set->members.end(), alternative.members.begin(), alternative.members.end());
}

Alternatives flatten_alternatives(const lang::Type& type, const InheritedModifiers& modifiers,
                                  ComparisonContext& context) {
  Alternatives alternatives;
  Alternatives pending{{&type, modifiers}};
  std::set<std::tuple<const lang::Type*, InheritedModifiers, const lang::Expr*>> visited;
  while (!pending.empty()) {
    UnionAlternative alternative = std::move(pending.back());
    pending.pop_back();
    apply_modifiers(alternative, context);
    const lang::Type& current_type = *alternative.type;
    const lang::Expr* condition = alternative.conditions.empty() ? nullptr : alternative.conditions.back().test;
    if (!visited.emplace(&current_type, alternative.modifiers, condition).second) continue;
    if (current_type.is(lang::TypeKind::recursion))
      pending.push_back({*current_type.target, alternative.modifiers, alternative.conditions, alternative.schemas});
    for (const lang::Type* inner : current_type.alternatives | std::views::reverse) {
      pending.push_back({inner, alternative.modifiers, alternative.conditions, alternative.schemas});
    }
    if (!current_type.is(lang::TypeKind::recursion) && !current_type.is(lang::TypeKind::union_type))
      add_alternative(alternatives, std::move(alternative));
  }
  return alternatives;
}

/// Returns the discriminator key of the first version that has one, or an absent value.
runtime::Value find_tag_key(const OldNewPair<Alternatives>& alternatives) {
  for (const Alternatives* side : {&alternatives.before, &alternatives.after}) {
    std::vector<const lang::Type*> records;
    for (const UnionAlternative& alternative : *side) {
      if (alternative.is(lang::TypeKind::record)) records.push_back(alternative.type);
    }
    if (const std::optional<lang::Discriminator> tag =
            records.size() > 1 ? lang::find_discriminator(records) : std::nullopt)
      return tag->key;
  }
  return {};
}

/// Returns a label such as `kind="circle"` for each discriminator value that selects `alternative`.
StringList format_tags(const UnionAlternative& alternative, runtime::Value key) {
  const lang::Field* field = key.is(runtime::Kind::string) && alternative.is(lang::TypeKind::record)
                                 ? alternative.type->record->find_field(key.text())
                                 : nullptr;
  if (field == nullptr) return {};
  return format_each(field->type->members,
                     [&](runtime::Value member) { return fmt::format("{}={}", key.text(), format_canonical(member)); });
}

/// Alternatives of one family are compared structurally. `int` and `number` are one family.
std::string get_type_family(const UnionAlternative& alternative) {
  return std::to_string(
      static_cast<int>(alternative.is(lang::TypeKind::integer) ? lang::TypeKind::number : alternative.type->kind));
}

/// Returns a label that identifies `alternative` in a reordered union.
std::string compute_fingerprint(const UnionAlternative& alternative) {
  const lang::Type& type = *alternative.type;
  std::string fingerprint = get_type_family(alternative) + lang::describe_shape(type);
  if (type.range) fingerprint += type.range->to_string();
  if (type.size) fingerprint += type.size->to_string();
  for (const auto& pattern : type.patterns) fingerprint += format_canonical(*pattern);
  for (const lang::StringConstraint& constraint : type.constraints) fingerprint += constraint.span.text();
  if (type.record == nullptr) return fingerprint;
  for (const lang::Field& field : type.record->fields) {
    if (!field.is_hidden) fingerprint += format_canonical(field.key);
  }
  return fingerprint;
}

/// Moves each old and new alternative that share a label from `unpaired` to `pairs`.
template <class Labels>
void pair_by_label(OldNewPair<Alternatives>& unpaired, std::vector<OldNewPair<UnionAlternative>>& pairs,
                   Labels get_labels) {
  std::unordered_map<std::string, std::deque<UnionAlternative*>> candidates_by_label;
  for (UnionAlternative& alternative : unpaired.after) {
    for (const std::string& label : get_labels(alternative)) candidates_by_label[label].push_back(&alternative);
  }
  for (UnionAlternative& alternative : unpaired.before) {
    for (const std::string& label : get_labels(alternative)) {
      std::deque<UnionAlternative*>& queue = candidates_by_label[label];
      while (!queue.empty() && queue.front()->type == nullptr) queue.pop_front();
      if (queue.empty()) continue;
      pairs.push_back({std::exchange(alternative, {}), std::exchange(*queue.front(), {})});
      break;
    }
  }
  for (Alternatives* side : {&unpaired.before, &unpaired.after}) {
    std::erase_if(*side, [](const UnionAlternative& alternative) { return alternative.type == nullptr; });
  }
}

bool is_unconstrained_string(const UnionAlternative& alternative) {
  return alternative.is(lang::TypeKind::string) && !alternative.type->size && alternative.type->patterns.empty() &&
         alternative.type->constraints.empty();
}

bool accepts_member(const UnionAlternative& supertype, runtime::Value member) {
  if (member.is(runtime::Kind::string))
    return is_unconstrained_string(supertype) && (supertype.allows_blank() || !runtime::is_blank(member.text()));
  if (!member.is_number())
    return supertype.is(member.is(runtime::Kind::boolean) ? lang::TypeKind::boolean : lang::TypeKind::null);
  if (!supertype.is(lang::TypeKind::number) && !(supertype.is(lang::TypeKind::integer) && runtime::is_integral(member)))
    return false;
  const runtime::Range range = supertype.type->range.value_or(runtime::Range());
  return (range.low.is(runtime::Kind::absent) || runtime::compare_numbers(range.low, member) <= 0) &&
         (range.high.is(runtime::Kind::absent) || runtime::compare_numbers(member, range.high) <= 0);
}

/// Returns true only if `supertype` accepts every value of `subtype`, which is of a different family.
bool is_supertype(const UnionAlternative& supertype, const UnionAlternative& subtype) {
  if (!supertype.conditions.empty() || !supertype.schemas.empty()) return false;
  if (supertype.is(lang::TypeKind::any)) return true;
  if (subtype.is(lang::TypeKind::set)) {
    return std::ranges::all_of(subtype.members,
                               [&](runtime::Value member) { return accepts_member(supertype, member); });
  }
  if (subtype.is(lang::TypeKind::blank) || subtype.is(lang::TypeKind::string))
    return is_unconstrained_string(supertype) && supertype.allows_blank();
  return is_unconstrained_string(supertype) &&
         lang::get_kind_mask(*subtype.type) == runtime::make_kind_mask(runtime::Kind::string);
}

bool are_covered(const Alternatives& alternatives, const Alternatives& supertypes) {
  return std::ranges::all_of(alternatives, [&](const UnionAlternative& subtype) {
    return std::ranges::any_of(supertypes,
                               [&](const UnionAlternative& supertype) { return is_supertype(supertype, subtype); });
  });
}

std::string describe_alternatives(const Alternatives& alternatives, runtime::Value tag_key) {
  std::string out;
  for (const UnionAlternative& alternative : alternatives) {
    if (!out.empty()) out += " or ";
    const lang::Type set{.kind = lang::TypeKind::set, .members = alternative.members};
    out += alternative.is(lang::TypeKind::map)
               ? "a map"
               : lang::describe_shape(alternative.is(lang::TypeKind::set) ? set : *alternative.type);
    if (const StringList tags = format_tags(alternative, tag_key); !tags.empty()) out += " with " + format_list(tags);
  }
  return runtime::escape_for_display(out, 400);
}

}  // namespace

void GuardComparer::compare_types(Task task) {
  ComparisonContext& context = task.context;
  const OldNewPair<Alternatives> alternatives{flatten_alternatives(*task.types.before, task.modifiers.before, context),
                                              flatten_alternatives(*task.types.after, task.modifiers.after, context)};
  const runtime::Value tag_key = find_tag_key(alternatives);
  const auto label_if_untagged = [&](std::string (*get_label)(const UnionAlternative&)) {
    return [&, get_label](const UnionAlternative& alternative) {
      return format_tags(alternative, tag_key).empty() ? StringList{get_label(alternative)} : StringList{};
    };
  };
  OldNewPair<Alternatives> unpaired = alternatives;
  std::vector<OldNewPair<UnionAlternative>> pairs;
  pair_by_label(unpaired, pairs,
                [&](const UnionAlternative& alternative) { return format_tags(alternative, tag_key); });
  if (alternatives.before.size() + alternatives.after.size() > 2)
    pair_by_label(unpaired, pairs, label_if_untagged(compute_fingerprint));
  pair_by_label(unpaired, pairs, label_if_untagged(get_type_family));

  const Alternatives &removed = unpaired.before, &added = unpaired.after;
  if (!removed.empty() || !added.empty()) {
    const std::string old_text = describe_alternatives(removed, tag_key),
                      new_text = describe_alternatives(added, tag_key);
    const std::string message = removed.empty() ? "may now be " + new_text
                                : added.empty() ? "may no longer be " + old_text
                                                : fmt::format("was {}, is now {}", old_text, new_text);
    report_change(
        context.path, "type", message,
        context.get_scope(!are_covered(removed, alternatives.after), !are_covered(added, alternatives.before)));
  }
  for (const auto& [before, after] : pairs) {
    const StringList tags = format_tags(before, tag_key);
    compare_alternatives(tags.empty() ? context : context.with_segment("(" + tags.front() + ")"), before, after);
  }
}

}  // namespace gatelang::tooling::diff
