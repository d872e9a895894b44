#include "tape.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <concepts>
#include <iterator>
#include <optional>
#include <string>
#include <utility>

#include "internal/handles.hpp"
#include "text/utf8.hpp"
#include "values/number.hpp"

namespace gatelang::node {

using runtime::Kind;

namespace {

/// The names of the enumerators of a result have fixed slots, after those of the StringCache.
constexpr std::uint32_t slots_per_enumeration = 16;
static_assert(std::to_underlying(Action::escalated) < slots_per_enumeration);
template <class Enumeration>
constexpr std::uint32_t first_name_slot =
    StringCache::slot_count + slots_per_enumeration * (std::same_as<Enumeration, Outcome>   ? 0
                                                       : std::same_as<Enumeration, Gate>    ? 1
                                                       : std::same_as<Enumeration, Posture> ? 2
                                                                                            : 3);

}  // namespace

void Tape::finish_reset() {
  overflow_cells_ = std::vector<Cell>();
  if (strings_.has_pending()) add_definition(new_string_slots_, strings_.admit_pending());
}

std::string_view Tape::get_cached_string(std::uint32_t slot) const {
  return slot < StringCache::slot_count ? strings_.get_text(slot) : names_[slot - StringCache::slot_count];
}

void Tape::grow() {
  if (overflow_cells_.empty()) overflow_cells_.assign(std::begin(shared_->tape), std::end(shared_->tape));
  const std::size_t size = overflow_cells_.size();
  overflow_cells_.resize(2 * size);
  cursor_ = overflow_cells_.data() + size;
  end_ = cursor_ + size;
}

void Tape::add_definition(std::vector<std::uint32_t>& definitions, std::uint32_t index) {
  // The lists are kept until JavaScript acknowledges them, because an exception can leave a tape unread.
  if (std::exchange(shared_->has_definitions, 1) == 0) {
    new_shapes_.clear();
    new_string_slots_.clear();
  }
  definitions.push_back(index);
}

[[gnu::always_inline]] inline bool Tape::try_put_slice(std::string_view text) {
  constexpr std::size_t max_slice_bytes = INT32_MAX >> Cell::tag_bits;
  const std::size_t offset =
      std::bit_cast<std::uintptr_t>(text.data()) - std::bit_cast<std::uintptr_t>(source_text_.data());
  if (offset >= source_text_.size() || text.size() > max_slice_bytes) return false;
  const std::size_t start = source_offsets_.to_utf16_offset(offset);
  put_cell(Tag::slice, start, source_offsets_.to_utf16_offset(offset + text.size()) - start);
  return true;
}

[[gnu::always_inline]] inline bool Tape::try_put_cached(std::string_view padded_text) {
  if (padded_text.empty() || padded_text.size() > StringCache::max_bytes) return false;
  const std::uint32_t slot = strings_.find(padded_text);
  if (slot != StringCache::no_slot) put_cell(Tag::cached_string, slot);
  return slot != StringCache::no_slot;
}

/// Writes the most common values with no call.
[[gnu::always_inline]] inline void Tape::put_child(runtime::Value value) {
  if (value.is(Kind::string) && try_put_slice(value.text())) return;
  if (value.is(Kind::integer) && std::in_range<std::int32_t>(value.as_integer()))
    return put_cell(Tag::integer, static_cast<std::size_t>(value.as_integer()));
  put(value);
}

void Tape::put(runtime::Value value) {
  switch (value.kind()) {
    case Kind::absent: return put_cell(Tag::absent, 0);
    case Kind::null: return put_cell(Tag::null, 0);
    case Kind::boolean: return put_flag(value.as_bool());
    case Kind::string:
      if (!try_put_slice(value.text()) && !try_put_cached(value.text())) put_string(Tag::string, value.text());
      return;
    case Kind::integer:
      if (!std::in_range<std::int32_t>(value.as_integer())) return put_number(value);
      return put_cell(Tag::integer, static_cast<std::size_t>(value.as_integer()));
    case Kind::object: return put_object(value);
    case Kind::list:
      put_cell(Tag::list, value.size());
      for (const runtime::Value item : value.items()) put_child(item.is(Kind::absent) ? runtime::Value::null() : item);
      return;
    default: return put_number(value);
  }
}

void Tape::put(const Result& result) {
  const runtime::CheckResult& check_result = HandleAccess::get_data(result)->check_result;
  put_cell(Tag::integer, check_result.version);
  put(check_result.value);
  // Fast path: an accepted answer with no findings or response metadata has no further fields.
  if (check_result.outcome == Outcome::accepted && check_result.findings.empty() &&
      check_result.findings_omitted == 0 && check_result.model.empty() && !check_result.usage)
    return put_cell(Tag::null, 0);
  put_details(result);
}

template <class Enumeration>
void Tape::put_name(Enumeration enumerator) {
  const std::uint32_t slot = first_name_slot<Enumeration> + std::to_underlying(enumerator);
  std::string_view& text = names_.at(slot - StringCache::slot_count);
  if (text.empty()) {
    text = name(enumerator);
    if (text.empty()) return put_cell(Tag::null, 0);
    add_definition(new_string_slots_, slot);
  }
  put_cell(Tag::cached_string, slot);
}

void Tape::put_details(const Result& result) {
  const runtime::CheckResult& check_result = HandleAccess::get_data(result)->check_result;
  put_name(check_result.outcome);
  put_flag(check_result.ok());
  put_name(check_result.posture);
  put_name(check_result.gate);
  put_text(check_result.code);
  put_flag(check_result.retry);
  put_text(check_result.model);
  put_flag(check_result.usage.has_value());
  if (check_result.usage) {
    put_count(check_result.usage->input_tokens);
    put_count(check_result.usage->output_tokens);
  }
  put_count(check_result.findings.size());
  for (const runtime::Finding& finding : check_result.findings) {
    put_name(finding.gate);
    put_text(finding.code);
    put_text(finding.path);
    put_name(finding.action);
    put_text(finding.message);
    put(finding.was);
    put(finding.now);
  }
  put_count(check_result.findings_omitted);
  const std::optional<std::string> feedback = check_result.ok() ? std::nullopt : result.feedback();
  feedback ? put_text(*feedback) : put_cell(Tag::null, 0);
}

void Tape::put_text(std::string_view text) {
  if (text.empty()) return put_cell(Tag::null, 0);
  if (runtime::find_invalid_utf8(text) != std::string_view::npos)
    return put_string(Tag::string, runtime::escape_for_display(text));
  if (text.size() <= StringCache::max_bytes) {
    char padded_text[StringCache::max_bytes] = {};
    std::ranges::copy(text, padded_text);
    if (try_put_cached({padded_text, text.size()})) return;
  }
  put_string(Tag::string, text);
}

void Tape::put_string(Tag tag, std::string_view text) {
  char16_t* start = text_.reserve(text.size());
  const char16_t* end = to_utf16(text, start);
  text_.commit(end);
  put_cell(tag, static_cast<std::size_t>(end - start));
}

void Tape::put_number(runtime::Value number) {
  std::string digits;
  if (number.is(Kind::approximate)) {
    // Round an approximate number as the JSON writer does, so that every host returns the same value.
    runtime::write_number(digits, number);
    return put_double(runtime::to_double(runtime::parse_number(digits)));
  }
  const double real = runtime::to_double(number);
  if (std::fabs(real) >= 0x1p53 && (std::isinf(real) || runtime::is_integral(number))) {
    runtime::write_number(digits, number);
    return put_string(Tag::big_number, digits);
  }
  put_double(real);
}

void Tape::put_double(double real) {
  put_cell(Tag::float64, 0);
  push_cell(std::bit_cast<Cell>(real));
}

void Tape::put_object(runtime::Value object) {
  const std::uint32_t shape = shapes_.find_or_add(object);
  const bool has_shape = shape != ShapeTable::no_shape;
  if (has_shape && !defined_shapes_[shape]) [[unlikely]] {
    add_definition(new_shapes_, shape);
    defined_shapes_[shape] = true;
  }
  has_shape ? put_cell(Tag::shaped, shape) : put_cell(Tag::entries, HandleAccess::wrap(object).size());
  for (const runtime::Member& member : object.members()) {
    if (member.value.is(Kind::absent)) continue;
    if (!has_shape) put(member.key);
    put_child(member.value);
  }
}

}  // namespace gatelang::node
