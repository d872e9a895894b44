#pragma once

#include <set>
#include <vector>

#include "ir/type_queries.hpp"

namespace gatelang::lang {

/// Whether `test` returns true for `root` or for the type of any value that is released within it.
template <class Test>
bool any_nested_type(const Type& root, const Test& test) {
  std::set<const Type*> visited;
  std::vector<const Type*> pending{&root};
  while (!pending.empty()) {
    const Type& type = resolve_type(*pending.back());
    pending.pop_back();
    if (!visited.insert(&type).second) continue;
    if (test(type)) return true;
    pending.insert(pending.end(), type.alternatives.begin(), type.alternatives.end());
    if (type.element != nullptr) pending.push_back(type.element->type);
    if (type.record == nullptr) continue;
    for (const Field& field : type.record->fields) {
      if (!field.is_hidden) pending.push_back(field.type);
    }
  }
  return false;
}

}  // namespace gatelang::lang
