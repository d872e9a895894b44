#include "formula/samples.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <string>

#include "ir/instants.hpp"
#include "ir/type_queries.hpp"
#include "text/utf8.hpp"
#include "values/date.hpp"
#include "values/number.hpp"

namespace gatelang::lang {
namespace {

enum class SampleMagnitude : std::uint8_t { all_two, small, fraction, large, huge };

/// Determines the value of one input in one sample. Within a magnitude, a higher rank produces a higher value.
struct SampleChoice {
  SampleMagnitude magnitude;
  std::int64_t rank;
  /// Selects a bool, a string, a set member or a union alternative.
  std::size_t variant;
};

/// Text in a common format, and a word that the name of such an input often contains.
struct FormattedText {
  std::string_view keyword;
  std::string_view text;
};
constexpr FormattedText formatted_texts[] = {
    {"mail", "user@example.com"},
    {"url", "https://example.com/docs/page?id=7"},
    {"numbers", "12,7,30,5"},
    {"list", "12, 7, 30, 5"},
    {"values", "12 7 30 5"},
    {"time", "09:30"},
    {"duration", "1:30:15"},
    {"color", "#33aa77"},
    {"hex", "1F"},
    {"binary", "10110100"},
    {"fraction", "3/4"},
    {"ratio", "16:9"},
    {"resolution", "1920x1080"},
    {"cidr", "192.0.2.10/24"},
    {"address", "192.0.2.10"},
    {"phone", "+1 202-555-0142"},
    {"isbn", "9780000000002"},
    {"lines", "10\n20\n30"},
};

Value clamp_sample(Value value, Value low, Value high) {
  if (!low.is(Kind::absent) && compare_with_bound(value, low) < 0) return low;
  return !high.is(Kind::absent) && compare_with_bound(value, high) > 0 ? high : value;
}

/// Moves `number` inside the bounds, either of which may be absent. Unlike clamping, it keeps distinct numbers apart.
Value map_into_bounds(Value number, Value low, Value high, bool is_integer) {
  const Value clamped = clamp_sample(number, low, high);
  if (clamped.is_identical(number)) return number;
  const double offset = runtime::to_double(number);
  double mapped = 0;
  if (low.is_number() && high.is_number()) {
    // A fraction in (0, 1) that rises with `offset`.
    const double fraction = std::log1p(offset) / (std::log1p(offset) + 2);
    mapped = std::lerp(runtime::to_double(low), runtime::to_double(high), fraction);
  } else {
    mapped = low.is_number() ? runtime::to_double(low) + offset : runtime::to_double(high) - offset;
  }
  constexpr double max_magnitude = 1e14;
  if (!(std::abs(mapped) < max_magnitude)) return clamped;
  const bool has_wide_range =
      !low.is_number() || !high.is_number() || runtime::to_double(high) - runtime::to_double(low) >= 100;
  return clamp_sample(is_integer || has_wide_range ? Value::integer(std::llround(mapped))
                                                   : Value::decimal(std::llround(mapped * 1000), -3),
                      low, high);
}

Value make_number_sample(const Type& type, SampleChoice choice, Value low, Value high) {
  // The gaps grow, so that no value is the mean of its neighbours.
  const std::int64_t spread = (choice.rank + 1) * (choice.rank + 2) / 2 + choice.rank;
  Value number = Value::integer(2);
  switch (choice.magnitude) {
    case SampleMagnitude::all_two: break;
    case SampleMagnitude::small: number = Value::integer(2 + spread); break;
    case SampleMagnitude::fraction:
      number = type.is(TypeKind::integer) ? Value::integer(spread) : Value::decimal(5 + spread * 2, -2);
      break;
    case SampleMagnitude::large: number = Value::integer(100 + spread * 10); break;
    case SampleMagnitude::huge: number = Value::integer(spread * 25'000); break;
  }
  if (choice.magnitude == SampleMagnitude::all_two) return clamp_sample(number, low, high);
  return map_into_bounds(number, low, high, type.is(TypeKind::integer));
}

Value make_time_sample(SampleChoice choice, runtime::Arena& arena) {
  constexpr std::int64_t minutes_per_day = 24 * 60;
  const std::int64_t minutes =
      (9 * 60 + static_cast<std::int64_t>(choice.magnitude) * 45 + choice.rank * 195) % minutes_per_day;
  return Value::string(arena.copy_text(fmt::format("{:02}:{:02}", minutes / 60, minutes % 60)));
}

Value make_date_sample(SampleChoice choice, runtime::Arena& arena) {
  constexpr std::int64_t start_of_2000 = 10957;
  constexpr std::int64_t leap_day_of_2000 = start_of_2000 + 59;
  constexpr std::int64_t ranks_within_calendar = 1000;
  const std::int64_t rank = choice.rank % ranks_within_calendar;
  switch (choice.magnitude) {
    case SampleMagnitude::all_two: return runtime::make_date(start_of_2000, arena);
    case SampleMagnitude::small: return runtime::make_date(leap_day_of_2000 + rank * 397, arena);
    case SampleMagnitude::fraction: return runtime::make_date(sample_today - 60 + rank * 3, arena);
    default: return runtime::make_date(sample_today + 214 + rank * 853, arena);
  }
}

Value make_string_sample(SampleChoice choice, runtime::Arena& arena) {
  constexpr std::string_view texts[] = {
      "The quick brown fox", "Two words", "42", "A first sentence, with a comma. A second one!", "2000-01-01", "7"};
  return Value::string(
      arena.copy_text(texts[choice.magnitude == SampleMagnitude::all_two ? 0 : choice.variant % std::size(texts)]));
}

Value make_value_sample(const Type& declared, SampleChoice choice, runtime::Arena& arena, std::size_t depth);

Value make_collection_sample(const Type& type, SampleChoice choice, runtime::Arena& arena, std::size_t depth) {
  const std::size_t count = depth == 0 ? 0 : type.is(TypeKind::list) ? 2 : 1;
  const auto make_child = [&](const Type& child_type, std::size_t index) {
    return make_value_sample(child_type,
                             {choice.magnitude, choice.rank + static_cast<std::int64_t>(index), choice.variant + index},
                             arena, depth - 1);
  };
  if (type.is(TypeKind::list)) {
    auto* items = arena.allocate_array<Value>(count);
    for (std::size_t index = 0; index < count; ++index) items[index] = make_child(*type.element->type, index);
    return Value::list(items, count);
  }
  if (count == 0) return Value::object(nullptr, 0);
  if (type.is(TypeKind::map))
    return Value::object(arena.create<runtime::Member>(make_child(*type.key, 0), make_child(*type.element->type, 0)),
                         1);
  const std::vector<Field>& fields = type.record->fields;
  auto* members = arena.allocate_array<runtime::Member>(fields.size());
  for (std::size_t index = 0; index < fields.size(); ++index)
    members[index] = {fields[index].key, make_child(*fields[index].type, index)};
  return Value::object(members, fields.size());
}

Value make_value_sample(const Type& declared, SampleChoice choice, runtime::Arena& arena, std::size_t depth) {
  const Type& type = strip_nullable(declared);
  switch (type.kind) {
    case TypeKind::null: return Value::null();
    case TypeKind::boolean: return Value::boolean(choice.variant % 2 == 0);
    case TypeKind::date: return make_date_sample(choice, arena);
    case TypeKind::blank:
    case TypeKind::formula:
    case TypeKind::string:
      if (!is_datetime_type(type)) return make_string_sample(choice, arena);
      return Value::string(arena.copy_text(std::string(make_date_sample(choice, arena).text()) + "T12:00:00Z"));
    case TypeKind::set: return type.members[choice.variant % type.members.size()];
    case TypeKind::union_type:
      return make_value_sample(*type.alternatives[choice.variant % type.alternatives.size()], choice, arena, depth);
    case TypeKind::list:
    case TypeKind::map:
    case TypeKind::record: return make_collection_sample(type, choice, arena, depth);
    default:
      return type.range ? make_number_sample(type, choice, type.range->low, type.range->high)
                        : make_number_sample(type, choice, {}, {});
  }
}

bool is_text_input(const FormulaInput& input) {
  return input.type->is(TypeKind::string) && input.type != &get_time_type() && !is_datetime_type(*input.type);
}

Value make_input_sample(const FormulaInput& input, SampleChoice choice, runtime::Arena& arena) {
  constexpr std::size_t depth = 4;
  const Type& type = *input.type;
  if (choice.magnitude == SampleMagnitude::all_two && is_text_input(input)) {
    const std::string name = runtime::to_lower(input.name);
    for (const auto& [keyword, text] : formatted_texts) {
      if (name.contains(keyword)) return Value::string(arena.copy_text(text));
    }
  }
  if (input.min.is_number() || input.max.is_number()) {
    if (!type.is(TypeKind::set)) return make_number_sample(type, choice, input.min, input.max);
  }
  const Value value =
      &type == &get_time_type() ? make_time_sample(choice, arena) : make_value_sample(type, choice, arena, depth);
  return clamp_sample(value, input.min, input.max);
}

std::size_t count_numeric_samples(std::size_t input_count) {
  constexpr std::size_t max_outliers = 16;
  return base_sample_count + 2 + 2 * std::min(input_count, max_outliers);
}

SampleChoice choose_sample(std::size_t sample_index, std::size_t input_index, std::size_t input_count) {
  if (sample_index == 0) return {SampleMagnitude::all_two, 0, 0};
  constexpr SampleMagnitude magnitudes[] = {SampleMagnitude::small, SampleMagnitude::fraction, SampleMagnitude::large,
                                            SampleMagnitude::huge};
  const std::size_t pair = (sample_index - 1) / 2;
  const bool rising = sample_index % 2 == 1;
  const auto rank = static_cast<std::int64_t>(rising ? input_index : input_count - 1 - input_index);
  const std::size_t variant = sample_index + (pair == 0 ? 0 : input_index / pair);
  if (pair < std::size(magnitudes)) return {magnitudes[pair], rank, variant};
  // In the remaining samples, each input in turn is far above the others, and then far below them.
  const bool is_outlier = pair - std::size(magnitudes) == input_index;
  return {is_outlier == rising ? SampleMagnitude::large : SampleMagnitude::fraction, rank, variant};
}

}  // namespace

std::size_t count_all_samples(std::span<const FormulaInput> inputs) {
  if (inputs.empty()) return 1;
  const bool has_text = std::ranges::any_of(inputs, is_text_input);
  return count_numeric_samples(inputs.size()) + (has_text ? std::size(formatted_texts) : 0);
}

void make_sample(std::size_t sample_index, std::span<const FormulaInput> inputs, runtime::Arena& arena,
                 std::span<Value> values) {
  // Each of the last samples has one of the formatted texts in every text input.
  const std::size_t numeric_count = count_numeric_samples(inputs.size());
  const bool has_formatted_text = sample_index >= numeric_count;
  for (std::size_t index = 0; index < inputs.size(); ++index) {
    values[index] =
        has_formatted_text && is_text_input(inputs[index])
            ? Value::string(arena.copy_text(formatted_texts[sample_index - numeric_count].text))
            : make_input_sample(inputs[index],
                                choose_sample(has_formatted_text ? 1 : sample_index, index, inputs.size()), arena);
  }
}

}  // namespace gatelang::lang
