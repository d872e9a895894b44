// Undeclared keys that cannot be dropped or ignored, because they may hold the value of a declared field.

#include <algorithm>
#include <vector>

#include "json/value_formatting.hpp"
#include "vm/machine.hpp"

namespace gatelang::runtime {
namespace {

/// True if the record would pass with no value from the object for the field at `index`.
bool is_unfilled(const KeyTable& key_table, const Value* fields, std::uint32_t index, KindMask empty_kinds) {
  const KeyRole role = key_table.get_role(index);
  return (role == KeyRole::optional || role == KeyRole::defaulted) && fields[index].is_any(empty_kinds);
}

/// Returns the index of an unfilled field whose key appears at any depth within `value`, or `ValueIndex::npos`.
std::uint32_t find_nested_field(Value value, const KeyTable& key_table, const Value* fields, Budget& budget) {
  budget.charge(1);
  if (value.is(Kind::list)) {
    for (const Value item : value.items()) {
      const std::uint32_t index = find_nested_field(item, key_table, fields, budget);
      if (index != ValueIndex::npos) return index;
    }
  } else if (value.is(Kind::object)) {
    for (const Member& member : value.members()) {
      std::uint32_t index = key_table.find_in_any_spelling(member.key.text(), budget);
      if (index == ValueIndex::npos || !is_unfilled(key_table, fields, index, null_or_absent_kinds))
        index = find_nested_field(member.value, key_table, fields, budget);
      if (index != ValueIndex::npos) return index;
    }
  }
  return ValueIndex::npos;
}

std::uint32_t find_misspelled_field(Value key, const KeyTable& key_table, std::span<const std::uint32_t> candidates,
                                    Budget& budget) {
  constexpr std::size_t comparisons_per_step = 8;
  budget.charge_bytes(key.size());
  budget.charge(candidates.size() / comparisons_per_step);
  const std::string normalized = normalize_spelling(key.text());
  const SpellingKey spelling(normalized);
  const auto found = std::ranges::find_if(
      candidates, [&](std::uint32_t index) { return is_misspelling(spelling, key_table.get_spelling(index)); });
  return found == candidates.end() ? ValueIndex::npos : *found;
}

}  // namespace

std::string Machine::describe_unknown_key(const Instruction& instr, Value key) {
  std::string message;
  append_parts(message, key, " is not a known field");
  const KeyTable& key_table = program().key_tables[instr.operand];
  if (!instr.has(UnpackFlags::suggest_nearest) || key_table.keys().empty()) return message;
  budget().charge(key_table.keys().size());
  const std::string normalized = normalize_spelling(key.text());
  const SpellingKey spelling(normalized);
  std::vector<double> scores(key_table.keys().size());
  for (std::size_t index = 0; index < scores.size(); ++index)
    scores[index] = compute_dissimilarity(spelling, key_table.get_spelling(index));
  const auto nearest = static_cast<std::size_t>(std::ranges::min_element(scores) - scores.begin());
  return fmt::format("{}; the nearest declared name is {}", message, format_preview(key_table.keys()[nearest]));
}

bool Machine::reject_misplaced_value(const Instruction& instr, const Value* fields,
                                     std::span<const Member* const> unknown_members) {
  const KeyTable& key_table = program().key_tables[instr.operand];
  const bool is_host_data = instr.has(UnpackFlags::ignore_unknown);
  // A null in an answer may be a placeholder beside the misplaced value; the host's null is its real value.
  const KindMask empty_kinds = is_host_data ? make_kind_mask(Kind::absent) : null_or_absent_kinds;
  std::vector<std::uint32_t>& unfilled = unfilled_fields_;
  unfilled.clear();
  bool has_declared_key = false;
  budget().charge(key_table.keys().size());
  for (std::uint32_t index = 0; index < key_table.keys().size(); ++index) {
    // The field's own check reports a required key that is missing.
    if (key_table.get_role(index) == KeyRole::required && fields[index].is(Kind::absent)) return false;
    has_declared_key = has_declared_key || !fields[index].is(Kind::absent);
    if (is_unfilled(key_table, fields, index, empty_kinds)) unfilled.push_back(index);
  }
  const auto reject = [&](const Member& member, std::string_view reason, std::uint32_t index) {
    const auto describe = [&] {
      return fmt::format("{}, {} {}", describe_unknown_key(instr, member.key), reason,
                         format_preview(key_table.keys()[index]));
    };
    recorder_.record_failure(instr, FailureCode::unknown_key, member.value, describe, ChildSegment{member.key});
    return true;
  };

  for (const Member* member : unknown_members) {
    std::uint32_t index =
        unfilled.empty() ? ValueIndex::npos : find_misspelled_field(member->key, key_table, unfilled, budget());
    if (index != ValueIndex::npos) return reject(*member, "and may be a misspelling of", index);
    if (is_host_data) continue;
    index = key_table.find_in_any_spelling(member->key.text(), budget());
    if (index != ValueIndex::npos && key_table.get_role(index) != KeyRole::unused &&
        !equal(member->value, fields[index], budget())) {
      return reject(*member, "and its value conflicts with that of", index);
    }
    index = unfilled.empty() ? ValueIndex::npos : find_nested_field(member->value, key_table, fields, budget());
    if (index != ValueIndex::npos) return reject(*member, "but it contains the absent field", index);
  }
  if (is_host_data || has_declared_key || unfilled.empty()) return false;
  return reject(*unknown_members.front(), "and the object has no declared field, such as", unfilled.front());
}

}  // namespace gatelang::runtime
