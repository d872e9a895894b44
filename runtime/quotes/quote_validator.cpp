#include "quotes/quote_validator.hpp"

#include <fmt/format.h>

#include <cstdint>
#include <optional>

#include "quotes/quote_search.hpp"
#include "quotes/source_cache.hpp"
#include "text/utf8.hpp"

namespace gatelang::runtime {
namespace {

Value make_span_record(const QuoteValidator::SpanKeys& keys, std::string_view source, const FoldedSource& folded,
                       const QuoteMatch& match, Arena& arena) {
  const TextPosition start = folded.compute_position(source, match.range.start);
  const TextPosition end = folded.compute_position(source, match.range.end);
  const std::array values{start.code_points, end.code_points, start.utf16_units, end.utf16_units, match.count};
  Member* const members = arena.allocate_array<Member>(keys.size());
  for (std::size_t index = 0; index < keys.size(); ++index)
    members[index] = {keys[index], Value::integer(static_cast<std::int64_t>(values[index]))};
  return Value::object(members, keys.size());
}

std::string describe_missing_quote(QuoteSearch& search, std::string_view source, std::string_view source_name,
                                   bool is_exact) {
  constexpr std::size_t max_passage_length = 300;
  const std::optional<QuoteMatch> inexact_match = is_exact ? search.find_match(false) : std::nullopt;
  const std::string_view passage = inexact_match ? inexact_match->range.slice(source) : search.find_nearest_passage();
  const std::string requirement = fmt::format("expected an exact copy of complete words from `{}`", source_name);
  if (passage.empty()) return requirement + ", which has no similar passage";
  return fmt::format("{}; the nearest passage is \"{}\"", requirement, escape_for_display(passage, max_passage_length));
}

}  // namespace

bool QuoteValidator::validate_string(const StringValidation& validation) const {
  const Value quote = validation.text;
  validation.binding = {};
  // An optional field may be absent or blank, and then quotes nothing.
  if (!quote.is(Kind::string) || is_blank(quote.text())) return true;
  if (!validation.arguments[0].is(Kind::string)) {
    return validation.fail(FailureCode::not_in_source,
                           fmt::format("expected a quote from `{}`, which has no text", source_name_));
  }
  const std::string_view source = validation.arguments[0].text();
  Environment& environment = validation.environment;
  const FoldedSource& folded = get_folded_source(source, environment);
  const bool is_exact = !validation.has_flag(ValidationFlags::coerce);
  QuoteSearch search(source, folded, quote.text(), environment.budget);
  const std::optional<QuoteMatch> match = search.find_match(is_exact);
  if (!match)
    return validation.fail(FailureCode::not_in_source, describe_missing_quote(search, source, source_name_, is_exact));

  const Value source_text = Value::string(match->range.slice(source));
  if (source_text.text() != quote.text()) {
    validation.record_finding(FailureCode::source_text, Action::coerced, quote, source_text,
                              fmt::format("replaced the quote with its text in `{}`", source_name_));
    validation.text = source_text;
  }
  if (!span_keys_[0].is(Kind::absent))
    validation.binding = make_span_record(span_keys_, source, folded, *match, *environment.arena);
  return true;
}

}  // namespace gatelang::runtime
