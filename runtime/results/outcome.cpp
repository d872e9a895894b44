#include "gatelang/outcome.hpp"

#include <array>

namespace gatelang {
namespace {

template <class Enum, class... Names>
std::string_view select_name(Enum value, Names... names) {
  return std::array{std::string_view(names)...}[static_cast<std::size_t>(value)];
}

}  // namespace

std::string_view name(Outcome outcome) {
  return select_name(outcome, "accepted", "repaired", "fallback", "rejected", "escalated");
}

std::string_view name(Gate gate) {
  return select_name(gate, "", "call", "parse", "schema", "junk", "rule", "sandbox", "limit");
}

std::string_view name(Posture posture) { return select_name(posture, "", "degrade", "escalate"); }

std::string_view name(Action action) {
  return select_name(action, "rejected", "warned", "salvaged", "coerced", "dropped", "clamped", "defaulted", "filled",
                     "reordered", "downgraded", "converted", "redacted", "escalated");
}

}  // namespace gatelang
