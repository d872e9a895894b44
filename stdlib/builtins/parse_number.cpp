// Reads a number or an amount of money as documents write it. It never chooses between two readings.

#include <ranges>
#include <utility>
#include <vector>

#include "builtins/builtin_support.hpp"
#include "text/ascii.hpp"
#include "text/folding.hpp"
#include "text/name_matching.hpp"
#include "text/token_list.hpp"
#include "text/utf8.hpp"

namespace gatelang::stdlib {
namespace number_parsing {
namespace {

namespace ascii = runtime::ascii;
using runtime::contains_token;

/// ISO 4217 codes, and local abbreviations. Those that are also units, such as `CUP` and `Ft`, are omitted.
constexpr std::string_view currency_names =
    "AED AFN ALL AMD ANG AOA ARS AUD AWG AZN BAM BBD BDT BGN BHD BIF BMD BND BOB BRL BSD BTN BWP BYN BZD CAD CDF CHF "
    "CLP CNH CNY COP CRC CVE CZK DJF DKK DOP DZD EGP ERN ETB EUR FJD FKP GBP GEL GHS GIP GMD GNF GTQ GYD HKD HNL HRK "
    "HTG HUF IDR ILS INR IQD IRR ISK JMD JOD JPY KES KHR KMF KPW KRW KWD KYD KZT LAK LBP LKR LRD LSL LYD MAD MDL "
    "MGA MKD MMK MNT MOP MRU MUR MVR MWK MXN MYR MZN NAD NGN NIO NOK NPR NZD OMR PAB PEN PGK PHP PKR PLN PYG QAR RMB "
    "RON RSD RUB RWF SAR SBD SCR SDG SEK SGD SHP SLE SOS SRD SSP STN SYP SZL THB TJS TMT TND TOP TRY TTD TWD TZS UAH "
    "UGX USD UYU UZS VES VND VUV WST XAF XCD XOF XPF YER ZAR ZMW "
    "usd eur gbp chf Euro Euros euro euros zł Kč RM lei 円 元";
/// Abbreviations that may end with a point.
constexpr std::string_view dotted_currency_names = "kr Kr Fr Rs Rp руб";
/// The letters that may precede a currency sign. `k€` and `M$` are multiples, and are not among them.
constexpr std::string_view currency_sign_prefixes = "US A AU C CA CN HK JP MX NT NZ R S SG";

bool is_currency_sign(std::string_view token) {
  const std::string_view prefix = ascii::take_while(token, ascii::is_letter);
  token.remove_prefix(prefix.size());
  if (token.empty() || (!prefix.empty() && !contains_token(currency_sign_prefixes, prefix))) return false;
  const char32_t sign = runtime::take_code_point(token);
  // A cent is a hundredth of the unit.
  return token.empty() && sign != U'¢' && runtime::classify_character(sign) == runtime::CharacterClass::currency;
}

/// The signs, parentheses and currencies around the digits.
class AmountAffixes {
 public:
  /// Returns false if `text` has anything else, such as a unit.
  bool parse_affix(std::string_view text, bool is_prefix) {
    for (text = ascii::trim_start(text); !text.empty(); text = ascii::trim_start(text)) {
      std::string_view token = ascii::take_while(text, [](char byte) { return !ascii::is_one_of(byte, " +-()"); });
      if (token.empty()) token = text.substr(0, 1);
      text.remove_prefix(token.size());
      if (token == "-" || (is_prefix && (token == "+" || token == "("))) {
        ++sign_count_;
        is_negative_ = token != "+";
        has_open_parenthesis_ |= token == "(";
      } else if (token == ")") {
        if (is_prefix || !std::exchange(has_open_parenthesis_, false)) return false;
      } else if (is_currency_sign(token)) {
        ++currency_sign_count_;
      } else if (contains_token(currency_names, token) ||
                 contains_token(dotted_currency_names,
                                token.substr(0, token.size() - (token.ends_with('.') ? 1 : 0)))) {
        ++currency_name_count_;
      } else {
        return false;
      }
    }
    return sign_count_ <= 1 && currency_sign_count_ <= 1 && currency_name_count_ <= 1 &&
           (is_prefix || !has_open_parenthesis_);
  }

  bool is_negative() const { return is_negative_; }

 private:
  int sign_count_ = 0;
  int currency_sign_count_ = 0;
  int currency_name_count_ = 0;
  bool is_negative_ = false;
  bool has_open_parenthesis_ = false;
};

/// Whether `integer` is digits, or digits in groups of three, or in the Indian groups of `12,34,567`.
bool has_valid_groups(std::string_view integer) {
  const std::string_view first = ascii::take_while(integer, ascii::is_digit);
  if (first.size() == integer.size()) return true;
  const char separator = integer[first.size()];
  if (first.empty() || first.size() > 3 || first.starts_with('0') || !ascii::is_one_of(separator, ",. '")) return false;
  std::vector<std::size_t> sizes;
  for (const auto group : std::views::split(integer.substr(first.size() + 1), separator)) {
    if (!std::ranges::all_of(group, ascii::is_digit)) return false;
    sizes.push_back(group.size());
  }
  if (sizes.empty() || sizes.back() != 3) return false;
  const auto has_inner_size = [&](std::size_t size) {
    return std::ranges::count(sizes.begin(), sizes.end() - 1, size) == std::ssize(sizes) - 1;
  };
  return has_inner_size(3) || (separator == ',' && first.size() <= 2 && has_inner_size(2));
}

/// Returns `digits` as a JSON number, or an empty string if it is not valid with this `decimal_mark`.
std::string read_digits(std::string_view digits, char decimal_mark, bool is_negative) {
  const std::size_t mark_offset = std::min(digits.find(decimal_mark), digits.size());
  const std::string_view integer = digits.substr(0, mark_offset);
  const std::string_view fraction = digits.substr(std::min(mark_offset + 1, digits.size()));
  if (!has_valid_groups(integer) || !std::ranges::all_of(fraction, ascii::is_digit)) return {};
  std::string number;
  for (const char byte : integer) {
    if (ascii::is_digit(byte) && (byte != '0' || !number.empty())) number += byte;
  }
  const bool is_zero = digits.find_first_of("123456789") == digits.npos;
  return fmt::format("{}{}{}{}", is_negative && !is_zero ? "-" : "", number.empty() ? "0" : number,
                     fraction.empty() ? "" : ".", fraction);
}

/// Returns the part of `text` from its first digit, or a decimal mark before it, to its last digit or the mark of
/// `12,-`.
std::string_view find_digits(std::string_view text) {
  constexpr std::string_view digits = "0123456789";
  std::size_t start = text.find_first_of(digits);
  if (start == text.npos) return text.substr(0, 0);
  std::size_t end = text.find_last_of(digits) + 1;
  if (start > 0 && ascii::is_one_of(text[start - 1], ".,")) {
    // The point of `Rs.500` ends an abbreviation.
    const std::string_view before = text.substr(0, start - 1);
    if (!contains_token(dotted_currency_names, before.substr(before.find_last_of(" +-(") + 1))) --start;
  }
  if (text.substr(end).starts_with(",-") || text.substr(end).starts_with(".-")) ++end;
  return text.substr(start, end - start);
}

Value fail_conversion(CallContext& call, std::string_view reason) {
  return call.fail_with_message(
      fmt::format("cannot read {} as a number: {}", runtime::format_preview(call.arguments[0]), reason));
}

Value parse_number(CallContext& call) {
  constexpr std::size_t max_text_size = 256;
  constexpr std::string_view expected_format = "expected one number with no unit, as in 1200.50";
  const std::string_view mark = call.arguments.size() > 1 ? call.arguments[1].text() : "";
  if (call.arguments.size() > 1 && mark != "." && mark != ",")
    return fail_with_values(call, R"(decimal_mark must be "." or ",", got {})", call.arguments[1]);
  const Value argument = call.arguments[0];
  if (argument.is_number()) return argument;
  if (!argument.is(Kind::string) || argument.size() > max_text_size) return fail_conversion(call, expected_format);
  call.budget.charge(4 * argument.size());
  const std::string_view trimmed = runtime::trim_padding(argument.text());
  // Digits on two lines or in two columns are two numbers.
  if (trimmed.find_first_of("\n\r\t") != trimmed.npos) return fail_conversion(call, expected_format);

  const std::string folded = runtime::normalize_typography(trimmed);
  const std::string_view text = folded;
  if (text.find_first_of("eE") != text.npos && mark != "," && runtime::try_parse_number(text).is_number())
    return runtime::parse_number(call.arena.copy_text(text));
  const std::string_view digits = find_digits(text);
  const std::string_view prefix(text.data(), digits.data());
  std::string_view suffix = text.substr(prefix.size() + digits.size());
  if (digits.ends_with(',') || digits.ends_with('.')) suffix.remove_prefix(suffix.starts_with("--") ? 2 : 1);
  AmountAffixes affixes;
  if (digits.empty() || !affixes.parse_affix(prefix, true) || !affixes.parse_affix(suffix, false))
    return fail_conversion(call, expected_format);

  const std::string with_point = mark == "," ? "" : read_digits(digits, '.', affixes.is_negative());
  const std::string with_comma = mark == "." ? "" : read_digits(digits, ',', affixes.is_negative());
  if (with_point.empty() && with_comma.empty()) {
    if (mark.empty()) return fail_conversion(call, expected_format);
    return fail_conversion(call, fmt::format("{}, and the decimal mark \"{}\"", expected_format, mark));
  }
  if (!with_point.empty() && !with_comma.empty() && with_point != with_comma) {
    return fail_conversion(
        call, fmt::format(R"(it can be {} or {}; write a JSON number, or pass the decimal_mark "." or ",")", with_point,
                          with_comma));
  }
  return runtime::parse_number(call.arena.copy_text(with_point.empty() ? with_comma : with_point));
}

// clang-format off
constexpr Builtin table[] = {
    {"parse_number", {accepts::any, accepts::text}, 1, 2, ReturnType::number, parse_number,
     "parse_number(text, decimal_mark?)", "The number that a document writes with group separators or a currency."},
};
// clang-format on

}  // namespace
}  // namespace number_parsing

std::span<const Builtin> get_number_parsing_builtins() { return number_parsing::table; }

}  // namespace gatelang::stdlib
