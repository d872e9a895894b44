#include "ir/type.hpp"

#include <algorithm>
#include <array>
#include <unordered_set>

namespace gatelang::lang {

JunkPatterns JunkSelection::apply_to(JunkPatterns active_patterns) const {
  if (!relative) active_patterns.clear();
  for (const Change& change : changes) {
    const JunkPatterns& known = change.adds ? active_patterns : change.patterns;
    const std::unordered_set<const JunkPattern*> listed(known.begin(), known.end());
    const auto is_listed = [&](const JunkPattern* pattern) { return listed.contains(pattern); };
    if (change.adds) {
      std::ranges::remove_copy_if(change.patterns, std::back_inserter(active_patterns), is_listed);
    } else {
      std::erase_if(active_patterns, is_listed);
    }
  }
  return active_patterns;
}

bool Slot::has_fallback(Fallback::Kind kind) const { return std::ranges::contains(fallbacks, kind, &Fallback::kind); }

bool Record::add_field(Field field) {
  const bool is_new = slots.emplace(field.key.text(), fields.size()).second;
  fields.push_back(std::move(field));
  return is_new;
}

const Field* Record::find_field(std::string_view key) const {
  const Field* field = find_field_or_let(key);
  return field != nullptr && field->is_hidden ? nullptr : field;
}

const Field* Record::find_field_or_let(std::string_view key) const {
  const auto found = slots.find(key);
  return found == slots.end() ? nullptr : &fields[found->second];
}

const Type& get_primitive_type(TypeKind kind) {
  static const auto types = [] {
    std::array<Type, static_cast<std::size_t>(TypeKind::date) + 1> all;
    for (std::size_t index = 0; index < all.size(); ++index) {
      all[index].kind = static_cast<TypeKind>(index);
      all[index].has_native_range = all[index].is(TypeKind::integer) || all[index].is(TypeKind::number);
    }
    return all;
  }();
  return types[static_cast<std::size_t>(kind)];
}

}  // namespace gatelang::lang
