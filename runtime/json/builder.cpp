#include "json/builder.hpp"

#include <algorithm>

#include "text/padded_string.hpp"
#include "values/value_index.hpp"

namespace gatelang::runtime {

void ValueBuilder::append_string_part(std::string_view part, std::size_t total_size) {
  if (part.size() == total_size) string_parts_.clear();
  string_parts_ += part;
}

void ValueBuilder::finish_string(std::string_view part, std::size_t total_size) {
  char* text = arena_->allocate_array<char>(total_size);
  std::copy(part.begin(), part.end(), std::copy_n(string_parts_.data(), total_size - part.size(), text));
  push(Value::string({text, total_size}));
}

const Value* ValueBuilder::find_duplicate_key(std::span<const Member> members, std::uint64_t colliding_bits) {
  constexpr std::size_t max_pairwise_members = 32;
  if (members.size() > max_pairwise_members) {
    ValueIndex keys(members.size(), *arena_);
    Budget unlimited_budget;
    for (const Member& member : members) {
      if (keys.add(member.key, unlimited_budget) != ValueIndex::npos) return &member.key;
    }
    return nullptr;
  }
  for (const Member& member : members) {
    if ((get_key_bit(member.key) & colliding_bits) == 0) continue;
    for (const Member* earlier = members.data(); earlier != &member; ++earlier) {
      if (equal_strings(earlier->key.text(), member.key.text())) return &member.key;
    }
  }
  return nullptr;
}

void ValueBuilder::grow_stack() {
  const std::size_t used = stack_.size() - padding_slots;
  stack_.resize(used * 2);
  top_ = stack_.data() + used;
  end_ = stack_.data() + stack_.size() - padding_slots;
}

void ValueBuilder::shrink_stack() {
  stack_ = std::vector<Value>(initial_capacity);
  end_ = stack_.data() + stack_.size() - padding_slots;
}

}  // namespace gatelang::runtime
