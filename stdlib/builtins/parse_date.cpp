// Reads a date as documents write it. It never chooses between two readings.

#include <array>
#include <expected>
#include <ranges>
#include <vector>

#include "builtins/builtin_support.hpp"
#include "text/ascii.hpp"
#include "text/folding.hpp"
#include "text/token_list.hpp"
#include "text/utf8.hpp"

namespace gatelang::stdlib {
namespace date_parsing {
namespace {

namespace ascii = runtime::ascii;
using runtime::contains_token;
using runtime::Days;

// English, German, French, Spanish, Italian, Portuguese, Dutch, Danish, Norwegian, Swedish, Polish and Russian, after
// `fold_case_and_accents`. A prefix of three or more letters is an abbreviation.
constexpr std::array<std::string_view, 12> month_names{
    "january januar janner janvier enero gennaio janeiro januari stycznia января",
    "february februar fevrier febrero febbraio fevereiro februari lutego февраля",
    "march marz maerz mrz mars marzo marco maart mrt marts marca марта",
    "april avril abril aprile kwietnia апреля",
    "may mai mayo maggio maio mei maj maja мая",
    "june juni juin junio giugno junho czerwca июня",
    "july juli juillet julio luglio julho lipca июля",
    "august aout agosto augustus augusti sierpnia августа",
    "september septembre septiembre setiembre settembre setembro wrzesnia сентября",
    "october oktober octobre octubre ottobre outubro pazdziernika октября",
    "november novembre noviembre novembro listopada ноября",
    "december dezember decembre diciembre dicembre dezembro desember grudnia декабря"};
constexpr std::array<std::string_view, 7> weekday_names{
    "monday montag mo lundi lunes lunedi segunda maandag ma mandag poniedziałek понедельник",
    "tuesday dienstag di mardi martes martedi terca dinsdag tirsdag tisdag wtorek вторник",
    "wednesday mittwoch mi mercredi miercoles mercoledi quarta woensdag wo onsdag sroda среда",
    "thursday donnerstag do jeudi jueves giovedi quinta donderdag torsdag czwartek четверг",
    "friday freitag fr vendredi viernes venerdi sexta vrijdag vr fredag piatek пятница",
    "saturday samstag sonnabend sa samedi sabado sabato zaterdag za lørdag lordag sobota суббота",
    "sunday sonntag so dimanche domingo domenica zondag zo søndag sondag niedziela воскресенье"};
constexpr std::array<std::string_view, 7> weekday_labels{"Monday", "Tuesday",  "Wednesday", "Thursday",
                                                         "Friday", "Saturday", "Sunday"};
constexpr std::string_view filler_words = "the of on day de del le el il den der dem am feira r г года 年 月 日";
constexpr std::string_view ordinal_suffixes = "st nd rd th er e o ° ste";
constexpr std::string_view expected_format = "expected a day, a month and a year, as in 2026-03-31";

/// The error is the reason that follows the text in the message.
template <class T>
using Parsed = std::expected<T, std::string>;

/// Returns the 1-based index of the only entry of `names` that `word` names or abbreviates, or 0.
int find_name(std::span<const std::string_view> names, std::string_view word) {
  const auto is_abbreviated = [&](auto name) { return std::string_view(name.begin(), name.end()).starts_with(word); };
  const bool may_abbreviate = runtime::count_code_points(word) >= 3;
  int found = 0;
  int match_count = 0;
  for (int index = 1; const std::string_view list : names) {
    if (contains_token(list, word)) return index;
    if (may_abbreviate && std::ranges::any_of(std::views::split(list, ' '), is_abbreviated)) {
      found = index;
      ++match_count;
    }
    ++index;
  }
  return match_count == 1 ? found : 0;
}

struct DateTokens {
  std::vector<std::string_view> numbers;
  std::vector<std::string_view> names;
  /// The text before each number, after the previous token.
  std::vector<std::string_view> separators;
  bool has_ordinal = false;
};

bool is_separator(char byte) { return ascii::is_one_of(byte, " ,./-'()"); }
bool is_name_byte(char byte) { return !is_separator(byte) && !ascii::is_digit(byte); }

/// Whether `text` starts with `shape`, in which `0` matches any digit. If it does, removes that prefix.
bool take_shape(std::string_view& text, std::string_view shape) {
  const auto matches = [](char byte, char expected) {
    return expected == '0' ? ascii::is_digit(byte) : byte == expected;
  };
  if (!std::ranges::equal(text.substr(0, shape.size()), shape, matches)) return false;
  text.remove_prefix(shape.size());
  return true;
}

/// Returns the date of an ISO 8601 date-time, and any other text unchanged.
std::string_view remove_iso_time(std::string_view text) {
  std::string_view rest = text;
  if (!take_shape(rest, "0000-00-00t") && !take_shape(rest, "0000-00-00 ")) return text;
  const std::string_view time = rest;
  if (!take_shape(rest, "00:00") || time.substr(0, 2) > "23" || time.substr(3, 2) > "59") return text;
  if (take_shape(rest, ":00") && take_shape(rest, ".0")) rest = ascii::drop_while(rest, ascii::is_digit);
  rest = ascii::trim_start(rest);
  if (take_shape(rest, "+00") || take_shape(rest, "-00")) {
    if (!take_shape(rest, ":00")) take_shape(rest, "00");
  }
  return rest.empty() || rest == "z" || rest == "utc" ? text.substr(0, 10) : text;
}

Parsed<DateTokens> tokenize_date(std::string_view text) {
  DateTokens tokens;
  for (bool follows_number = false; !text.empty();) {
    const std::string_view separator = ascii::take_while(text, is_separator);
    // A dash at an end belongs to a range.
    if (separator.contains('-') &&
        (separator.size() == text.size() || tokens.numbers.size() + tokens.names.size() == 0))
      return std::unexpected(std::string(expected_format));
    text.remove_prefix(separator.size());
    if (text.empty()) break;
    const bool is_number = ascii::is_digit(text.front());
    const std::string_view token = ascii::take_while(text, is_number ? ascii::is_digit : is_name_byte);
    text.remove_prefix(token.size());
    if (is_number) {
      tokens.numbers.push_back(token);
      tokens.separators.push_back(separator);
    } else if (follows_number && separator.size() <= 1 && contains_token(ordinal_suffixes, token)) {
      tokens.has_ordinal = true;
    } else if (!contains_token(filler_words, token)) {
      tokens.names.push_back(token);
    }
    follows_number = is_number;
  }
  // The basic format of ISO 8601.
  if (tokens.numbers.size() == 1 && tokens.numbers[0].size() == 8 && tokens.names.empty()) {
    const std::string_view digits = tokens.numbers[0];
    if (digits.starts_with("19") || digits.starts_with("20"))
      return DateTokens{{digits.substr(0, 4), digits.substr(4, 2), digits.substr(6)}, {}, {"", "", ""}};
  }
  return tokens;
}

int parse_digits(std::string_view digits) {
  return std::ranges::fold_left(digits, 0, [](int value, char digit) { return value * 10 + (digit - '0'); });
}

class DateParser {
 public:
  DateParser(std::string_view order, std::optional<std::int64_t> first_year, runtime::Arena& arena)
      : order_(order), first_year_(first_year), arena_(arena) {}

  Parsed<Days> parse_text(std::string_view text) const {
    const Parsed<DateTokens> tokens = tokenize_date(remove_iso_time(text));
    if (!tokens) return std::unexpected(tokens.error());
    const bool has_month_name = tokens->numbers.size() == 2;
    std::vector<std::string_view> names = tokens->names;
    // The month is the last candidate, because `mar` is also Tuesday.
    const auto month_name = std::ranges::find_if(
        names.rbegin(), names.rend(), [](std::string_view name) { return find_name(month_names, name) != 0; });
    int month = 0;
    if (has_month_name && month_name != names.rend()) {
      month = find_name(month_names, *month_name);
      names.erase(month_name.base() - 1);
    }
    const int weekday = names.size() == 1 ? find_name(weekday_names, names[0]) : 0;
    const bool is_numeric = tokens->numbers.size() == 3 && !tokens->has_ordinal &&
                            ascii::trim_end(tokens->separators[1]) == ascii::trim_end(tokens->separators[2]);
    if ((month == 0 && !is_numeric) || (weekday == 0 && !names.empty()))
      return std::unexpected(std::string(expected_format));

    const Parsed<Days> days = is_numeric ? read_numeric_date(tokens->numbers) : read_named_date(tokens->numbers, month);
    if (!days || weekday == 0 || weekday == runtime::get_iso_weekday(*days)) return days;
    return std::unexpected(fmt::format("{} is a {}, not a {}", format_date(*days),
                                       weekday_labels[runtime::get_iso_weekday(*days) - 1],
                                       weekday_labels[weekday - 1]));
  }

 private:
  using Numbers = std::span<const std::string_view>;

  std::string_view format_date(Days days) const { return runtime::make_date(days, arena_).text(); }

  Parsed<Days> make_days(std::string_view year_digits, int month, std::string_view day_digits) const {
    if (day_digits.size() > 2 || (year_digits.size() != 2 && year_digits.size() != 4))
      return std::unexpected(std::string(expected_format));
    std::int64_t year = parse_digits(year_digits);
    if (year_digits.size() == 2) {
      if (!first_year_) {
        return std::unexpected(fmt::format(
            "the year can be 19{0} or 20{0}; write four digits, or pass order and first_year", year_digits));
      }
      year = *first_year_ + (year + 100 - *first_year_ % 100) % 100;
    }
    const int day = parse_digits(day_digits);
    if (const std::optional<Days> days = runtime::from_calendar(year, month, day)) return *days;
    return std::unexpected(fmt::format("the year {} has no day {} in month {}", year, day, month));
  }

  Parsed<Days> make_days(std::string_view year, std::string_view month, std::string_view day) const {
    if (month.size() > 2) return std::unexpected(std::string(expected_format));
    return make_days(year, parse_digits(month), day);
  }

  bool starts_with_year(Numbers numbers) const {
    return numbers.front().size() == 4 || (order_ == "ymd" && numbers.back().size() != 4);
  }

  Parsed<Days> read_named_date(Numbers numbers, int month) const {
    return starts_with_year(numbers) ? make_days(numbers[0], month, numbers[1])
                                     : make_days(numbers[1], month, numbers[0]);
  }

  Parsed<Days> read_numeric_date(Numbers numbers) const {
    if (starts_with_year(numbers)) return make_days(numbers[0], numbers[1], numbers[2]);
    if (order_ == "ymd") return std::unexpected("the order is \"ymd\", but the year is last");
    const Parsed<Days> day_first = make_days(numbers[2], numbers[1], numbers[0]);
    const Parsed<Days> month_first = make_days(numbers[2], numbers[0], numbers[1]);
    if (!order_.empty()) return order_ == "dmy" ? day_first : month_first;
    if (day_first && month_first && *day_first != *month_first) {
      return std::unexpected(fmt::format(R"(it can be {} or {}; write YYYY-MM-DD, or pass the order "dmy" or "mdy")",
                                         format_date(*day_first), format_date(*month_first)));
    }
    return month_first ? month_first : day_first;
  }

  std::string_view order_;
  std::optional<std::int64_t> first_year_;
  runtime::Arena& arena_;
};

Value parse_date(CallContext& call) {
  constexpr std::size_t max_text_size = 128;
  constexpr std::int64_t max_first_year = 9900;
  const std::string_view order = call.arguments.size() > 1 ? call.arguments[1].text() : "";
  if (call.arguments.size() > 1 && !contains_token("dmy mdy ymd", order))
    return fail_with_values(call, R"(order must be "dmy", "mdy" or "ymd", got {})", call.arguments[1]);
  std::optional<std::int64_t> first_year;
  if (call.arguments.size() > 2) {
    first_year = runtime::to_integer(call.arguments[2]);
    if (!first_year || *first_year < 0 || *first_year > max_first_year)
      return fail_with_values(call, "first_year must be an int in 0..9900, got {}", call.arguments[2]);
  }
  const Value text = call.arguments[0];
  Parsed<Days> days = std::unexpected(std::string(expected_format));
  if (text.is(Kind::string) && text.size() <= max_text_size) {
    call.budget.charge(8 * text.size());
    const std::string folded = runtime::fold_case_and_accents(text.text());
    days = DateParser(order, first_year, call.arena).parse_text(ascii::trim_end(ascii::trim_start(folded)));
  }
  if (days) return runtime::make_date(*days, call.arena);
  return call.fail_with_message(
      fmt::format("cannot read {} as a date: {}", runtime::format_preview(text), days.error()));
}

// clang-format off
constexpr Builtin table[] = {
    {"parse_date", {accepts::any, accepts::text, accepts::number}, 1, 3, ReturnType::date, parse_date,
     "parse_date(text, order?, first_year?)", "The date that a document writes in digits or with a month name."},
};
// clang-format on

}  // namespace
}  // namespace date_parsing

std::span<const Builtin> get_date_parsing_builtins() { return date_parsing::table; }

}  // namespace gatelang::stdlib
