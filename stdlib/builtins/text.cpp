// Functions of text.

#include "text/ascii.hpp"
#include "text/folding.hpp"
#include "text/name_matching.hpp"
#include "text/utf8.hpp"

#include "builtins/builtin_support.hpp"

namespace gatelang::stdlib {
namespace text_builtins {
namespace {

constexpr runtime::ParameterTypeMask scalar = accepts::boolean | accepts::number | accepts::text | accepts::date;

template <std::string (*change)(std::string_view)>
Value change_case(CallContext& call) {
  // A table lookup per code point costs several times more than a plain pass.
  call.budget.charge(call.arguments[0].size() / 4);
  return Value::string(call.arena.copy_text(change(get_text_argument(call, 0))));
}

Value trim(CallContext& call) { return Value::string(runtime::trim_padding(get_text_argument(call, 0))); }
Value starts_with(CallContext& call) {
  return Value::boolean(call.arguments[0].text().starts_with(get_text_argument(call, 1)));
}
Value ends_with(CallContext& call) {
  return Value::boolean(call.arguments[0].text().ends_with(get_text_argument(call, 1)));
}

/// Visits the segments of the first argument between occurrences of the second. An empty separator splits into code
/// points.
template <class Visit>
void for_each_segment(CallContext& call, Visit visit) {
  std::string_view text = get_text_argument(call, 0);
  const std::string_view separator = get_text_argument(call, 1);
  while (separator.empty() && !text.empty()) {
    call.budget.charge(1);
    const char* const start = text.data();
    runtime::take_code_point(text);
    visit(std::string_view(start, text.data()));
  }
  for (bool has_more = !separator.empty(); has_more;) {
    call.budget.charge(2);
    const std::size_t offset = find_text(text, separator);
    visit(text.substr(0, offset));
    has_more = offset != std::string_view::npos;
    if (has_more) text.remove_prefix(offset + separator.size());
  }
}

/// Joins the segments that `for_each` visits. `for_each` runs twice: to compute the size, then to write the result.
template <class ForEach>
Value join_segments(CallContext& call, std::string_view separator, ForEach for_each) {
  std::uint64_t size = 0;
  std::size_t separator_size = 0;
  for_each([&](std::string_view segment) { size += std::exchange(separator_size, separator.size()) + segment.size(); });
  char* const joined = allocate_result<char>(call, size);
  char* out = joined;
  separator_size = 0;
  for_each([&](std::string_view segment) {
    out += separator.copy(out, std::exchange(separator_size, separator.size()));
    out += segment.copy(out, segment.size());
  });
  return Value::string({joined, static_cast<std::size_t>(size)});
}

Value split(CallContext& call) {
  std::size_t count = 0;
  for_each_segment(call, [&](std::string_view) { ++count; });
  Value* const segments = allocate_result<Value>(call, count);
  Value* out = segments;
  for_each_segment(call, [&](std::string_view segment) { *out++ = Value::string(segment); });
  return Value::list(segments, count);
}

Value replace(CallContext& call) {
  if (call.arguments[1].size() == 0) return call.fail("old, the text to replace, must not be empty");
  return join_segments(call, call.arguments[2].text(), [&](auto visit) { for_each_segment(call, visit); });
}

/// Formats a string, number or bool. The result may be a view of `scratch`.
std::string_view to_string_view(Value value, std::string& scratch) {
  if (value.is(Kind::string) || value.is(Kind::big)) return value.text();
  if (value.is(Kind::boolean)) return value.as_bool() ? "true" : "false";
  scratch.clear();
  write_number(scratch, value);
  return scratch;
}

Value join(CallContext& call) {
  constexpr runtime::KindMask scalar_kinds = runtime::number_kinds | make_kind_mask(Kind::string, Kind::boolean);
  const auto items = get_list_argument(call, 0);
  const auto invalid = std::ranges::find_if_not(items, [](Value item) { return item.is_any(scalar_kinds); });
  if (invalid != items.end())
    return fail_with_values(call, "every item must be text, a number or a bool, got {}", *invalid);
  std::string scratch;
  return join_segments(call, call.arguments[1].text(), [&](auto visit) {
    for (const Value item : get_list_argument(call, 0)) visit(to_string_view(item, scratch));
  });
}

Value repeat(CallContext& call) {
  const std::string_view text = call.arguments[0].text();
  const auto repeat_count = require_int64(call.arguments[1], call);
  if (!repeat_count) return {};
  if (*repeat_count < 0) return fail_with_values(call, "count must not be negative, got {}", call.arguments[1]);
  // Clamping the count keeps the product in 64 bits, and still exceeds the size limit for any non-empty text.
  const std::uint64_t byte_count =
      text.size() * static_cast<std::uint64_t>(std::min(*repeat_count, std::int64_t{1} << 32));
  char* const repeated = allocate_result<char>(call, byte_count);
  const auto size = static_cast<std::size_t>(byte_count);
  for (std::size_t filled_size = text.copy(repeated, size); filled_size < size; filled_size *= 2) {
    std::copy_n(repeated, std::min(filled_size, size - filled_size), repeated + filled_size);
  }
  return Value::string({repeated, size});
}

Value normalize(CallContext& call) {
  // Folding costs several times more than a plain pass.
  call.budget.charge(call.arguments[0].size() / 2);
  const std::string_view text = runtime::trim_padding(get_text_argument(call, 0));
  return Value::string(call.arena.copy_text(runtime::normalize_typography(text)));
}

Value word_count(CallContext& call) {
  std::size_t count = 0;
  bool in_word = false;
  for (std::string_view text = get_text_argument(call, 0); !text.empty();) {
    const bool was_in_word = std::exchange(in_word, !runtime::is_white_space(runtime::take_code_point(text)));
    if (in_word && !was_in_word) ++count;
  }
  return make_count(count);
}

Value to_text(CallContext& call) {
  const Value value = call.arguments[0];
  if (value.is(Kind::string)) return value;
  charge_digits(value, call.budget);
  std::string scratch;
  return Value::string(call.arena.copy_text(to_string_view(value, scratch)));
}

Value to_number(CallContext& call) {
  if (call.arguments[0].is_number()) return call.arguments[0];
  std::string_view digits = runtime::trim_padding(get_text_argument(call, 0));
  while (digits.size() > 1 && digits[0] == '0' && runtime::ascii::is_digit(digits[1])) digits.remove_prefix(1);
  const Value number = runtime::try_parse_number(digits);
  return number.is_number() ? number : fail_with_values(call, "{} is not a JSON number", call.arguments[0]);
}

// clang-format off
constexpr Builtin table[] = {
    {"lower", {accepts::text}, 1, 1, ReturnType::text, change_case<runtime::to_lower>,
     "lower(text)", "The text in lower case."},
    {"upper", {accepts::text}, 1, 1, ReturnType::text, change_case<runtime::to_upper>,
     "upper(text)", "The text in upper case."},
    {"trim", {accepts::text}, 1, 1, ReturnType::text, trim,
     "trim(text)", "The text without the white space at its ends."},
    {"normalize", {accepts::text}, 1, 1, ReturnType::text, normalize,
     "normalize(text)", "The text trimmed, with single spaces, ASCII punctuation and no ligatures or soft hyphens."},
    {"starts_with", {accepts::text}, 2, 2, ReturnType::boolean, starts_with,
     "starts_with(text, part)", "Whether the text starts with the part."},
    {"ends_with", {accepts::text}, 2, 2, ReturnType::boolean, ends_with,
     "ends_with(text, part)", "Whether the text ends with the part."},
    {"replace", {accepts::text}, 3, 3, ReturnType::text, replace,
     "replace(text, old, new)", "The text with every occurrence of a string, or match of a pattern, replaced.",
     nullptr, replace_matches},
    {"split", {accepts::text}, 2, 2, ReturnType::texts, split,
     "split(text, separator)", "The substrings between separators. An empty separator splits into code points."},
    {"join", {accepts::list, accepts::text}, 2, 2, ReturnType::text, join,
     "join(list, separator)", "Texts, numbers or bools as one text, with the separator between them."},
    {"repeat", {accepts::text, accepts::number}, 2, 2, ReturnType::text, repeat,
     "repeat(text, count)", "The text repeated count times."},
    {"word_count", {accepts::text}, 1, 1, ReturnType::integer, word_count,
     "word_count(text)", "The number of words, as separated by white space."},
    {"text", {scalar}, 1, 1, ReturnType::text, to_text,
     "text(x)", "A number, bool or date as text."},
    {"number", {accepts::text | accepts::number}, 1, 1, ReturnType::number, to_number,
     "number(text)", "The text parsed as a JSON number, which may have leading zeros."},
};
// clang-format on

}  // namespace
}  // namespace text_builtins

std::span<const Builtin> get_text_builtins() { return text_builtins::table; }

}  // namespace gatelang::stdlib
