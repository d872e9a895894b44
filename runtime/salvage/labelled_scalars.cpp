#include "salvage/labelled_scalars.hpp"

#include <algorithm>
#include <span>

#include "salvage/markup.hpp"
#include "text/ascii.hpp"

namespace gatelang::runtime {
namespace {

constexpr std::string_view answer_labels[] = {"answer", "answer is"};
/// Labels of a value that describes the answer.
constexpr std::string_view metadata_labels[] = {"confidence", "confidence score", "confidence level", "certainty",
                                                "probability"};

bool ends_with_label(std::string_view text, std::span<const std::string_view> labels) {
  text = text.substr(0, text.find_last_not_of(" :*") + 1);
  return std::ranges::any_of(labels, [&](std::string_view label) {
    return text.size() >= label.size() && ascii::equals_ignoring_case(text.substr(text.size() - label.size()), label);
  });
}

/// Skips spaces, emphasis, code span delimiters and inline math delimiters.
std::string_view skip_decoration(std::string_view text) {
  return ascii::drop_while(text, [](char byte) { return ascii::is_one_of(byte, " \t*`$"); });
}

/// Parses the scalar at the start of `text`. A full stop after a number or a literal is not part of it.
std::optional<ParsedJson> parse_scalar_in_prose(std::string_view text, JsonReader& reader, Arena& arena) {
  std::string_view token =
      ascii::take_while(text, [](char byte) { return ascii::is_word_byte(byte) || ascii::is_one_of(byte, ".+-"); });
  if (token.ends_with('.')) token.remove_suffix(1);
  if (token == "True" || token == "False") return ParsedJson{Value::boolean(token == "True"), token.size()};
  const bool is_string = text.starts_with('"');
  if (token.empty() && !is_string) return std::nullopt;
  const ParseResult parsed = is_string ? reader.read_prefix(text, arena) : reader.read(token, arena);
  if (!parsed) return std::nullopt;
  return ParsedJson{parsed->value, is_string ? parsed->end : token.size()};
}

}  // namespace

std::optional<Value> read_labelled_scalar(std::string_view text, std::size_t label_end, bool follows_answer,
                                          JsonReader& reader, Arena& arena) {
  const std::string_view label = text.substr(0, label_end);
  const std::string_view rest = skip_decoration(text.substr(label_end));
  // A time or a ratio, such as 10:30.
  if (ascii::is_digit(ascii::get_byte(text, label_end - 2)) && ascii::is_digit(ascii::get_byte(text, label_end)))
    return std::nullopt;
  const std::optional<ParsedJson> scalar = parse_scalar_in_prose(rest, reader, arena);
  if (!scalar || ends_with_label(label, metadata_labels)) return std::nullopt;

  std::string_view after = skip_decoration(rest.substr(scalar->end));
  if (after.starts_with('.') || after.starts_with('!')) after.remove_prefix(1);
  const bool is_answer_label = ends_with_label(label, answer_labels);
  // One sign alone also describes an intermediate result (`Apples: 3`) or an explanation (`Reason: 2 plus 1`).
  const int sign_count =
      int{is_answer_label} + int{follows_answer} + int{is_line_end(text, text.size() - after.size())};
  return sign_count >= 2 ? std::optional(scalar->value) : std::nullopt;
}

}  // namespace gatelang::runtime
