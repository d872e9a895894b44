#include "json/object_builder.hpp"

#include <algorithm>
#include <iterator>

namespace gatelang::runtime {

Value append_item(std::span<const Value> items, Value item, Arena& arena) {
  std::vector<Value> extended(items.begin(), items.end());
  extended.push_back(item);
  return make_list_value(extended, arena);
}

ObjectBuilder::ObjectBuilder(Arena& arena, Value initial) : arena_(arena) {
  if (!initial.is(Kind::object)) return;
  std::ranges::copy_if(initial.members(), std::back_inserter(members_),
                       [](const Member& member) { return !member.value.is(Kind::absent); });
}

ObjectBuilder& ObjectBuilder::set(std::string_view key, Value value) {
  if (value.is(Kind::absent)) return *this;
  const auto found = std::ranges::find(members_, key, [](const Member& member) { return member.key.text(); });
  if (found == members_.end()) {
    add(make_string_value(key, arena_), value);
  } else {
    found->value = value;
  }
  return *this;
}

void ObjectBuilder::set_first(std::string_view key, std::string_view text) {
  take(key);
  members_.insert(members_.begin(), {make_string_value(key, arena_), make_string_value(text, arena_)});
}

Value ObjectBuilder::take(std::string_view key) {
  const Value value = get(key);
  std::erase_if(members_, [&](const Member& member) { return member.key.text() == key; });
  return value;
}

}  // namespace gatelang::runtime
