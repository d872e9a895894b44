#include "values/equality.hpp"

#include <algorithm>
#include <vector>

#include "values/number.hpp"

namespace gatelang::runtime {
namespace {

std::vector<const Member*> sort_members(std::span<const Member> members, Budget& budget) {
  std::vector<const Member*> sorted;
  for (const Member& member : members) {
    budget.charge_bytes(member.key.size());
    if (!member.value.is(Kind::absent)) sorted.push_back(&member);
  }
  std::ranges::sort(sorted, {}, [](const Member* member) { return member->key.text(); });
  return sorted;
}

bool equal_objects(std::span<const Member> left, std::span<const Member> right, Budget& budget) {
  const auto same_key = [&](const Member& lhs, const Member& rhs) {
    return equal(lhs.key, rhs.key, budget) && lhs.value.is(Kind::absent) == rhs.value.is(Kind::absent);
  };
  budget.charge(left.size());
  if (std::ranges::equal(left, right, same_key)) {
    return std::ranges::equal(
        left, right, [&](const Member& lhs, const Member& rhs) { return equal(lhs.value, rhs.value, budget); });
  }
  return std::ranges::equal(sort_members(left, budget), sort_members(right, budget),
                            [&](const Member* lhs, const Member* rhs) {
                              return same_key(*lhs, *rhs) && equal(lhs->value, rhs->value, budget);
                            });
}

std::size_t count_big_digits(Value number) { return number.is(Kind::big) ? number.size() : 0; }

}  // namespace

bool deep_equal(Value left, Value right, Budget& budget) {
  if (left.is_number() && right.is_number()) {
    budget.charge_bytes(count_big_digits(left) + count_big_digits(right));
    return compare_numbers(left, right) == 0;
  }
  if (left.kind() != right.kind()) return left.is_null_or_absent() && right.is_null_or_absent();
  switch (left.kind()) {
    case Kind::string:
      if (left.size() != right.size()) return false;
      budget.charge_bytes(left.size());
      return left.text() == right.text();
    case Kind::list:
      if (left.size() != right.size()) return false;
      budget.charge(left.size());
      return std::ranges::equal(left.items(), right.items(),
                                [&](Value lhs, Value rhs) { return equal(lhs, rhs, budget); });
    case Kind::object: return equal_objects(left.members(), right.members(), budget);
    default: return left.is_identical(right);
  }
}

std::uint64_t deep_hash(Value value, Budget& budget) {
  if (value.is_number()) {
    budget.charge_bytes(count_big_digits(value));
    return hash_number(value);
  }
  std::uint64_t result =
      mix_hash(get_hash_seed(), static_cast<std::uint64_t>(std::max(value.kind(), Kind::null)) << 56);
  switch (value.kind()) {
    case Kind::string: budget.charge_bytes(value.size()); return hash_text(value.text());
    case Kind::list:
      budget.charge(value.size());
      for (const Value item : value.items()) result = mix_hash(result, hash(item, budget));
      return result;
    case Kind::object:
      budget.charge(value.size());
      // A sum, because the order of members does not matter.
      for (const Member& member : value.members()) {
        if (member.value.is(Kind::absent)) continue;
        result += mix_hash(hash(member.key, budget) * 3, hash(member.value, budget));
      }
      return result;
    default: return result + static_cast<std::uint64_t>(value.as_bool());
  }
}

}  // namespace gatelang::runtime
