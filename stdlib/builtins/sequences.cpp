// Functions that take a text or a list. A text is a sequence of code points.

#include "builtins/builtin_support.hpp"
#include "text/utf8.hpp"
#include "values/equality.hpp"

namespace gatelang::stdlib {
namespace sequence_builtins {
namespace {

constexpr runtime::ParameterTypeMask sequence = accepts::text | accepts::list;

std::size_t get_subject_length(CallContext& call) {
  const Value value = call.arguments[0];
  if (value.is(Kind::string)) return runtime::count_code_points(get_text_argument(call, 0));
  if (value.is(Kind::list)) return value.size();
  call.budget.charge(value.size());
  const auto is_present = [](const runtime::Member& member) { return !member.value.is(Kind::absent); };
  return static_cast<std::size_t>(std::ranges::count_if(value.members(), is_present));
}

Value len(CallContext& call) { return make_count(get_subject_length(call)); }

Value blank(CallContext& call) {
  const Value value = call.arguments[0];
  if (value.is(Kind::string)) return Value::boolean(runtime::is_blank(get_text_argument(call, 0)));
  if (value.is(Kind::list) || value.is(Kind::object)) return Value::boolean(get_subject_length(call) == 0);
  return Value::boolean(value.is_null_or_absent());
}

Value index_of(CallContext& call) {
  const Value needle = call.arguments[1];
  if (call.arguments[0].is(Kind::list)) {
    const auto items = get_list_argument(call, 0);
    const auto found = std::ranges::find_if(items, [&](Value item) { return equal(item, needle, call.budget); });
    return Value::integer(found == items.end() ? -1 : found - items.begin());
  }
  if (!needle.is(Kind::string)) return fail_with_values(call, "part must be text when x is text, got {}", needle);
  const std::string_view text = get_text_argument(call, 0);
  const std::size_t offset = find_text(text, get_text_argument(call, 1));
  return offset == std::string_view::npos ? Value::integer(-1)
                                          : make_count(runtime::count_code_points(text.substr(0, offset)));
}

Value contains(CallContext& call) {
  const Value position = index_of(call);
  return position.is_number() ? Value::boolean(position.as_integer() >= 0) : position;
}

std::string_view take_code_points(std::string_view& text, std::size_t count) {
  const std::string_view original = text;
  for (; count > 0; --count) runtime::take_code_point(text);
  return original.substr(0, original.size() - text.size());
}

Value slice(CallContext& call) {
  const auto length = static_cast<std::int64_t>(get_subject_length(call));
  const auto start = require_int64(call.arguments[1], call);
  const auto end = call.arguments.size() > 2 ? require_int64(call.arguments[2], call) : length;
  if (!start || !end) return {};
  const auto clamp_index = [&](std::int64_t signed_index) {
    return static_cast<std::size_t>(
        std::clamp<std::int64_t>(signed_index < 0 ? signed_index + length : signed_index, 0, length));
  };
  const std::size_t skipped = clamp_index(*start);
  const std::size_t count = std::max(clamp_index(*end), skipped) - skipped;
  if (call.arguments[0].is(Kind::list)) return Value::list(call.arguments[0].items().data() + skipped, count);
  std::string_view text = get_text_argument(call, 0);
  take_code_points(text, skipped);
  return Value::string(take_code_points(text, count));
}

Value reverse(CallContext& call) {
  const std::size_t size = call.arguments[0].size();
  if (call.arguments[0].is(Kind::list)) {
    Value* const reversed = allocate_result<Value>(call, size);
    std::ranges::reverse_copy(call.arguments[0].items(), reversed);
    return Value::list(reversed, size);
  }
  char* const reversed = allocate_result<char>(call, size);
  for (std::string_view rest = get_text_argument(call, 0); !rest.empty();) {
    const std::string_view character = take_code_points(rest, 1);
    std::ranges::copy(character, reversed + rest.size());
  }
  return Value::string({reversed, size});
}

// clang-format off
constexpr Builtin table[] = {
    {"len", {sequence | accepts::object}, 1, 1, ReturnType::integer, len,
     "len(x)", "The number of code points, items or keys."},
    {"blank", {accepts::any}, 1, 1, ReturnType::boolean, blank,
     "blank(x)", "Whether it is null, absent, empty, or text with nothing visible."},
    {"contains", {sequence, accepts::any}, 2, 2, ReturnType::boolean, contains,
     "contains(x, part)", "Whether a text has the part, or a list has the item."},
    {"index_of", {sequence, accepts::any}, 2, 2, ReturnType::integer, index_of,
     "index_of(x, part)", "The index of the first occurrence, or -1."},
    {"slice", {sequence, accepts::number}, 2, 3, ReturnType::same_as_first, slice,
     "slice(x, start, end?)", "The part from start up to, but excluding, end. Negative indexes count from the end."},
    {"reverse", {sequence}, 1, 1, ReturnType::same_as_first, reverse,
     "reverse(x)", "The items or code points in the opposite order."},
};
// clang-format on

}  // namespace
}  // namespace sequence_builtins

std::span<const Builtin> get_sequence_builtins() { return sequence_builtins::table; }

}  // namespace gatelang::stdlib
