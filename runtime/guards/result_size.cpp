#include "guards/result_size.hpp"

#include <fmt/format.h>

#include "memory/budget.hpp"

namespace gatelang::runtime {

namespace {

constexpr KindMask text_kinds = make_kind_mask(Kind::string, Kind::big);
constexpr KindMask container_kinds = make_kind_mask(Kind::list, Kind::object);

[[noreturn, gnu::cold, gnu::noinline]] void throw_result_too_large(std::size_t limit) {
  throw LimitExceeded(LimitKind::memory,
                      fmt::format("memory limit exceeded: the result has more than {} bytes", limit));
}

}  // namespace

[[gnu::always_inline]] inline void ResultSizeMeter::charge_bytes(std::size_t byte_count) {
  if (byte_count > remaining_bytes_) [[unlikely]]
    throw_result_too_large(limit_);
  remaining_bytes_ -= byte_count;
}

void ResultSizeMeter::charge_value(Value value) {
  const auto charge_child = [&](Value child) {
    if (child.is_any(container_kinds)) return charge_value(child);
    charge_bytes(child.is_any(text_kinds) ? child.size() : 0);
  };
  if (value.is(Kind::list)) {
    charge_bytes(value.items().size_bytes());
    for (const Value item : value.items()) charge_child(item);
  } else if (value.is(Kind::object)) {
    charge_bytes(value.members().size_bytes());
    for (const Member& member : value.members()) {
      charge_bytes(member.value.is(Kind::absent) ? 0 : member.key.size());
      charge_child(member.value);
    }
  } else {
    charge_child(value);
  }
}

void ResultSizeMeter::charge_findings(std::span<const Finding> findings) {
  for (const Finding& finding : findings) {
    charge_value(finding.was);
    charge_value(finding.now);
  }
}

}  // namespace gatelang::runtime
