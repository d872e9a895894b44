#include <doctest/doctest.h>

#include <algorithm>
#include <fstream>
#include <sstream>
#include <string>

#include "builtins/library.hpp"
#include "json/reader.hpp"
#include "json/writer.hpp"
#include "memory/budget.hpp"

using namespace gatelang::runtime;
using gatelang::stdlib::get_builtins;

namespace {

/// Evaluates a call such as `abs(-1)`. Its arguments are JSON, or one other call.
Value evaluate(const std::string& source, ArithmeticContext& context) {
  const std::size_t open = source.find('(');
  const auto builtin = std::ranges::find(get_builtins(), std::string_view(source).substr(0, open), &Builtin::name);
  REQUIRE(builtin != get_builtins().end());
  const std::string argument_text = source.substr(open + 1, source.size() - open - 2);
  const Value arguments =
      argument_text.ends_with(')')
          ? Value::list(context.arena.create<Value>(evaluate(argument_text, context)), 1)
          : JsonReader().read(context.arena.copy_text("[" + argument_text + "]"), context.arena)->value;
  REQUIRE(arguments.is(Kind::list));
  REQUIRE(arguments.size() >= builtin->min_arguments);
  REQUIRE(arguments.size() <= builtin->max_arguments);

  std::optional<Days> clock = parse_date("2024-02-29");
  CallContext call{context, arguments.items(), clock, builtin->context};
  const Value result = builtin->function(call);
  context.error = call.error;
  return result;
}

/// The result of a call as JSON, or its error.
std::string evaluate_to_json(const std::string& source, std::uint64_t steps = 100'000) {
  Arena arena;
  Budget budget(steps);
  ArithmeticContext context{arena, budget};
  const Value result = evaluate(source, context);
  if (result.is(Kind::absent)) return std::string(context.error);
  std::string json;
  write_json(json, result);
  return json;
}

/// Each line is a call, an arrow, and the JSON result or the error.
void check_calls(const std::string& table) {
  std::istringstream lines(table);
  for (std::string line; std::getline(lines >> std::ws, line);) {
    const std::size_t arrow = line.find(" -> ");
    CHECK_MESSAGE(evaluate_to_json(line.substr(0, arrow)) == line.substr(arrow + 4), line);
  }
}

std::string read_file(const char* path) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  return text.str();
}

}  // namespace

TEST_CASE("the names are sorted and distinct") {
  CHECK(std::ranges::adjacent_find(get_builtins(), std::greater_equal{}, &Builtin::name) == get_builtins().end());
}

TEST_CASE("the manual lists every function and format") {
  const std::string manual = read_file("docs/standard-library.md");
  for (const Builtin& builtin : get_builtins()) {
    const std::string row = "| `" + std::string(builtin.usage) + "` | " + std::string(builtin.summary) + " |";
    CHECK_MESSAGE(manual.find(row) != std::string::npos, row);
    CHECK(builtin.usage.substr(0, builtin.usage.find('(')) == builtin.name);
  }
  std::istringstream lines(read_file("stdlib/modules/formats.guard"));
  int format_count = 0;
  for (std::string line; std::getline(lines, line);) {
    if (!line.starts_with("type ")) continue;
    CHECK_MESSAGE(manual.find("| `" + line.substr(5, line.find(" =") - 5) + "` |") != std::string::npos, line);
    ++format_count;
  }
  CHECK(format_count > 0);
}

TEST_CASE("text") {
  check_calls(R"calls(
    len("é😀a") -> 3
    len({"a": null}) -> 1
    blank(null) -> true
    blank([]) -> true
    blank(0) -> false
    blank("\u200b ") -> true
    upper("straße") -> "STRAßE"
    lower("") -> ""
    trim("\u00a0 a é\u3000\n") -> "a é"
    trim("  ") -> ""
    contains("abc", "") -> true
    contains("a", "abc") -> false
    contains("a1", 1) -> part must be text when x is text, got 1
    index_of("éab", "b") -> 2
    starts_with("a", "ab") -> false
    ends_with("ab", "b") -> true
    replace("aaa", "aa", "b") -> "ba"
    replace("-a-", "-", "") -> "a"
    replace("a", "", "b") -> old, the text to replace, must not be empty
    split(",a,,b", ",") -> ["","a","","b"]
    split("", ",") -> [""]
    split("é😀", "") -> ["é","😀"]
    join(["", 1.50, true], "-") -> "-1.50-true"
    join([], "-") -> ""
    join([null], "-") -> every item must be text, a number or a bool, got null
    slice("é😀ab", 1, -1) -> "😀a"
    slice("abc", 2, 1) -> ""
    slice("abc", -9223372036854775808) -> "abc"
    slice("abc", 0.5) -> expected an integer, got 0.5
    reverse("aé😀") -> "😀éa"
    repeat("ab", 3) -> "ababab"
    repeat("ab", 0) -> ""
    repeat("", 1e18) -> ""
    repeat("a", -1) -> count must not be negative, got -1
    word_count(" one\u00a0two\nthree ") -> 3
    text(false) -> "false"
    text(1e2) -> "100"
    number(" 9007199254740993 ") -> 9007199254740993
    number("1,000") -> "1,000" is not a JSON number
    is_date("2023-02-29") -> false
    is_url("https://example.com") -> true
  )calls");
}

TEST_CASE("lists") {
  check_calls(R"calls(
    first([]) -> null
    last([1, 2]) -> 2
    contains([[1], [2.0]], [2]) -> true
    index_of([1, 2], "2") -> -1
    slice([1, 2, 3], -2, 99) -> [2,3]
    reverse([1, 2]) -> [2,1]
    sort([10, 9, -1e30]) -> [-1e+30,9,10]
    sort(["b", "a", "B"]) -> ["B","a","b"]
    sort([1, "a"]) -> the values must be all numbers, all dates or all texts
    distinct([1, "1", 1.0, {"a": 1, "b": 2}, {"b": 2, "a": 1}]) -> [1,"1",{"a":1,"b":2}]
    distinct([]) -> []
    flatten([[1, [2]], [], 3]) -> [1,[2],3]
    range(3) -> [0,1,2]
    range(5, 0, -2) -> [5,3,1]
    range(5, 0) -> []
    range(0, 5, 0) -> step must not be 0
    range(-9223372036854775808, 9223372036854775807, 9223372036854775807) -> [-9223372036854775808,-1,9223372036854775806]
    keys({"b": 1, "a": 2}) -> ["b","a"]
    values({"b": 1, "a": 2}) -> [1,2]
  )calls");
}

TEST_CASE("numbers") {
  check_calls(R"calls(
    min(3, 1.5, 2) -> 1.5
    max(["2024-01-02", "2023-12-31"]) -> "2024-01-02"
    max(1, "2024-01-02") -> the values must be all numbers or all dates
    min([]) -> the list is empty
    sum([0.1, 0.2, 0.3]) -> 0.6
    sum([]) -> 0
    sum([1, null]) -> every value must be a number, got null
    sum([1], [2]) -> every value must be a number, got [1]
    product(1e200, 1e200, 0) -> the number is too large: the maximum magnitude is about 1.8e308
    avg([1, 1, 2]) -> 1.33333333333333
    median([5, 1, 3]) -> 3
    median([9, 1, 2, 3]) -> 2.5
    abs(-9223372036854775808) -> 9223372036854775808
    sign(-1e-99999999999) -> -1
    round(2.675, 2) -> 2.68
    round(-2.5) -> -3
    round(1250, -2) -> 1300
    round(-0.001, 2) -> 0
    round(1, 1e9) -> digits must be between -1000 and 1000, got 1000000000
    floor(-2.1) -> -3
    ceil(-2.9) -> -2
    ceil(2.0000000000000000000000000000000000000000001) -> 3
    trunc(-2.9) -> -2
    clamp(-1, 0, 10) -> 0
    clamp(1, 10, 0) -> low, 10, is greater than high, 0
    factorial(0) -> 1
    factorial(25) -> 15511210043330985984000000
    factorial(1e18) -> the number is too large: the maximum magnitude is about 1.8e308
    gcd(-12, 18, 0) -> 6
    lcm([4, 6, 10]) -> 60
    lcm(0, 0) -> 0
    gcd(1.5, 3) -> expected an integer, got 1.5
    sqrt(16) -> 4
    sqrt(9223372030926249001) -> 3037000499
    sqrt(0.01) -> 0.1
    sqrt(-1) -> x must not be negative, got -1
    cbrt(-27) -> -3
    hypot(3, 4) -> 5
    pow(4, 0.5) -> 2
    exp(0) -> 1
    exp(1000) -> the number is too large: the maximum magnitude is about 1.8e308
    exp(-100000) -> the number is too close to zero: the minimum magnitude is about 1e-308
    log(1) -> 0
    ln(1.0000000001) -> 0.000000000099999999995
    log(0) -> the argument must be greater than 0, got 0
    log(8, 2) -> 3
    log(8, 1) -> base must not be 1
    log10(1000) -> 3
    log2(1024) -> 10
    sin(1) -> 0.841470984807897
    cos(0) -> 1
    sin(pi()) -> 0
    sin(radians(30)) -> 0.5
    cos(radians(270)) -> 0
    tan(radians(45)) -> 1
    tan(radians(90)) -> undefined for the angle 1.5707963267949, whose cosine is 0
    degrees(acos(0.5)) -> 60
    floor(log(125, 5)) -> 3
    tan(1e300) -> angle must be between -1e9 and 1e9, got 1e+300
    acos(-1) -> 3.14159265358979
    asin(1.0000000000000000000001) -> x must be between -1 and 1, got 1.0000000000000000000001
    atan2(1, 0) -> 1.5707963267949
    radians(180) -> 3.14159265358979
  )calls");
}

TEST_CASE("dates") {
  check_calls(R"calls(
    today() -> "2024-02-29"
    date(2024, 2, 29) -> "2024-02-29"
    date(2023, 2, 29) -> invalid date: year 2023, month 2, day 29
    date("2024", 2, 1) -> expected an integer, got "2024"
    date(2024) -> expected one text argument, or a year, a month and a day
    date("2024-02-29T23:30:00-05:00") -> "2024-02-29"
    year("yesterday") -> expected a valid YYYY-MM-DD date, got "yesterday"
    days_between("2024-03-01", "2024-02-01") -> -29
    months_between("2024-01-31", "2024-02-29") -> 0
    months_between("2024-01-31", "2024-03-31") -> 2
    months_between("2024-03-14", "2024-01-15") -> -1
    years_between("2000-02-29", "2023-02-28") -> 22
    years_between("2000-02-29", "2023-03-01") -> 23
    years_between("2000-02-29", "2024-02-29") -> 24
    years_between("2024-01-01", "2023-01-02") -> 0
    add_days("2100-02-28", 1) -> "2100-03-01"
    add_days("9999-12-31", 1) -> the date is outside the years 0000 to 9999
    add_days("2024-01-01", 0.5) -> expected an integer, got 0.5
    add_months("2024-03-31", -13) -> "2023-02-28"
    add_months("0000-01-01", -1) -> the date is outside the years 0000 to 9999
    add_years("2024-02-29", 4) -> "2028-02-29"
    add_years("2024-02-29", 9223372036854775807) -> the date is outside the years 0000 to 9999
    weekday("2024-03-03") -> 7
    days_in_month("2000-02-01") -> 29
  )calls");
}

TEST_CASE("expensive calls exceed the step limit") {
  const std::string text = '"' + std::string(20'000, 'a') + '"';
  const std::string digits(20'000, '7');
  for (const std::string& source : std::initializer_list<std::string>{
           R"(repeat("ab", 1e9))", R"(repeat("ab", 9223372036854775807))", "range(1e9)", "range(1e18)",
           "factorial(170)", "len(" + text + ")", "upper(" + text + ")", "split(" + text + R"(, ""))",
           "contains(" + text + R"(, "b"))", R"(replace("aaaa", "a", )" + text + ")", "join([1, 2], " + text + ")",
           "is_url(" + text + ")", "sort([1, " + digits + "])", "abs(" + digits + ")", "text(" + digits + ")",
           "sqrt(" + digits + ")"}) {
    INFO(source.substr(0, 30));
    CHECK_THROWS_AS(evaluate_to_json(source, 1000), LimitExceeded);
  }
  CHECK(evaluate_to_json("factorial(170)").size() == 307);
}
