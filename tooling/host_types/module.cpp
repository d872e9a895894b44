#include "host_types/module.hpp"

#include <algorithm>

namespace gatelang::tooling::host_types {

bool HostType::operator==(const HostType&) const = default;

std::vector<HostType> get_alternatives(const HostType& type) {
  return type.is(HostType::Kind::union_type) ? type.operands : std::vector{type};
}

HostType make_union(const std::vector<HostType>& types) {
  std::vector<HostType> alternatives;
  for (const HostType& type : types) {
    for (HostType& alternative : get_alternatives(type)) {
      const auto has_same_kind = [&](const HostType& known) {
        return known.kind == alternative.kind && known.definition_index == alternative.definition_index;
      };
      const auto existing = std::ranges::find_if(alternatives, has_same_kind);
      if (existing == alternatives.end()) {
        alternatives.push_back(std::move(alternative));
        continue;
      }
      existing->is_bounded = existing->is_bounded && alternative.is_bounded;
      if (existing->operands.empty()) continue;
      existing->operands.back() = make_union({existing->operands.back(), alternative.operands.back()});
      if (existing->is(HostType::Kind::map) && existing->operands[0] != alternative.operands[0])
        existing->operands[0] = {HostType::Kind::string};
    }
  }
  if (std::ranges::contains(alternatives, HostType::Kind::any, &HostType::kind)) {
    std::erase_if(alternatives, [](const HostType& type) {
      return !type.is(HostType::Kind::any) && !type.is(HostType::Kind::absent);
    });
  }
  const auto null = std::ranges::find(alternatives, HostType::Kind::null, &HostType::kind);
  if (null != alternatives.end()) std::rotate(null, null + 1, alternatives.end());
  if (alternatives.size() == 1) return alternatives.front();
  return {HostType::Kind::union_type, std::move(alternatives)};
}

HostType remove_alternative(const HostType& type, HostType::Kind kind) {
  std::vector<HostType> alternatives = get_alternatives(type);
  std::erase_if(alternatives, [&](const HostType& alternative) { return alternative.is(kind); });
  return make_union(alternatives);
}

}  // namespace gatelang::tooling::host_types
