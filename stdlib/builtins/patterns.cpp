// Functions that search text with a pattern, which is the context of the call.

#include <vector>

#include "builtins/builtin_support.hpp"
#include "regex/pattern.hpp"

namespace gatelang::stdlib {
namespace pattern_builtins {
namespace {

using Groups = std::span<const std::optional<std::string_view>>;

void for_each_match(CallContext& call, const runtime::MatchVisitor& visit) {
  static_cast<const runtime::Pattern*>(call.context)->for_each_match(get_text_argument(call, 0), call.budget, visit);
}

/// Returns the matches in the arena, so that the memory limit applies while they are collected.
std::span<const Value> collect_matches(CallContext& call) {
  std::span<Value> storage;
  std::size_t count = 0;
  for_each_match(call, [&](Groups groups) {
    if (count == storage.size()) {
      const std::size_t capacity = 2 * count + 4;
      const std::span<Value> larger(allocate_result<Value>(call, capacity), capacity);
      std::ranges::copy(storage, larger.begin());
      storage = larger;
    }
    storage[count++] = Value::string(*groups[0]);
    return true;
  });
  return storage.first(count);
}

Value find_all(CallContext& call) {
  const std::span<const Value> matches = collect_matches(call);
  return Value::list(matches.data(), matches.size());
}

Value capture(CallContext& call) {
  Value result = Value::null();
  for_each_match(call, [&](Groups groups) {
    Value* const items = allocate_result<Value>(call, groups.size() - 1);
    std::ranges::transform(groups.subspan(1), items,
                           [](const auto& group) { return group ? Value::string(*group) : Value::null(); });
    result = Value::list(items, groups.size() - 1);
    return false;
  });
  return result;
}

// clang-format off
constexpr Builtin table[] = {
    {"find_all", {accepts::text}, 2, 2, ReturnType::texts, nullptr,
     "find_all(text, pattern)", "The text of every match, from left to right.", nullptr, find_all},
    {"capture", {accepts::text}, 2, 2, ReturnType::texts, nullptr,
     "capture(text, pattern)", "The groups of the first match, or null if there is no match.", nullptr, capture},
};
// clang-format on

}  // namespace
}  // namespace pattern_builtins

Value replace_matches(CallContext& call) {
  const std::span<const Value> matches = pattern_builtins::collect_matches(call);
  if (matches.empty()) return call.arguments[0];
  const std::string_view text = call.arguments[0].text();
  const std::string_view replacement = call.arguments[2].text();
  std::uint64_t size = text.size() + std::uint64_t{matches.size()} * replacement.size();
  for (const Value match : matches) size -= match.size();
  char* const replaced = allocate_result<char>(call, size);
  char* out = replaced;
  const char* cursor = text.data();
  for (const Value match : matches) {
    out = std::ranges::copy(replacement, std::copy(cursor, match.text().data(), out)).out;
    cursor = match.text().data() + match.size();
  }
  std::copy(cursor, text.data() + text.size(), out);
  return Value::string({replaced, static_cast<std::size_t>(size)});
}

std::span<const Builtin> get_pattern_builtins() { return pattern_builtins::table; }

}  // namespace gatelang::stdlib
