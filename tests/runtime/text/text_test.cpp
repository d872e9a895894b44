#include "text/utf8.hpp"

#include <doctest/doctest.h>

#include <initializer_list>

#include "formats/formats.hpp"
#include "values/date.hpp"

using namespace gatelang::runtime;

namespace {

using Texts = std::initializer_list<std::string>;

void check_predicate(bool (*accepts)(std::string_view), Texts valid_texts, Texts invalid_texts) {
  for (const std::string& text : valid_texts) CHECK_MESSAGE(accepts(text), text);
  for (const std::string& text : invalid_texts) CHECK_MESSAGE(!accepts(text), text);
}

}  // namespace

TEST_CASE("UTF-8 is checked and counted at every offset") {
  for (std::size_t offset = 0; offset < 40; ++offset) {
    const std::string start(offset, 'a');
    CHECK(find_invalid_utf8(start + "é€😀" + start) == std::string_view::npos);
    CHECK(count_code_points(start + "é€😀" + start) == 2 * offset + 3);
    for (const char* invalid_texts : {"\x80", "\xC0\x80", "\xE2\x82", "\xED\xA0\x80", "\xF4\x90\x80\x80", "\xFF"}) {
      CHECK(find_invalid_utf8(start + invalid_texts + start) == offset);
    }
  }
}

TEST_CASE("blank text") {
  check_predicate(is_blank, {"", " \t\r\n", "\u00A0\u200B\uFEFF", "\u3164\u2800\u2065\U000E0FFF\u2028\u3000"},
                  {"a", " .", "é", "\u200B0"});
}

TEST_CASE("letter case") {
  CHECK(to_lower("AZ@[ÉΩЖ𐐀") == "az@[éωж𐐨");
  CHECK(to_upper("az`{éωжıß") == "AZ`{ÉΩЖIß");
}

TEST_CASE("display width") {
  CHECK(compute_display_width("") == 0);
  CHECK(compute_display_width("a é") == 3);
  CHECK(compute_display_width("日本😀") == 6);
  CHECK(compute_display_width("e\u0301") == 1);
}

TEST_CASE("escape_for_display escapes terminal controls and invalid UTF-8") {
  CHECK(escape_for_display("a\x1B[2J\n\u009B\u2028\xFF\xE2z") == "a\\u001b[2J\\n\\u009b\\u2028\\xff\\xe2z");
  CHECK(escape_for_display("héllo", 2) == "hé…");
  CHECK(escape_for_display("hé", 2) == "hé");
}

TEST_CASE("dates") {
  check_predicate(
      [](std::string_view text) { return parse_date(text).has_value(); }, {"2000-02-29", "0000-01-01", "9999-12-31"},
      {"1900-02-29", "2024-04-31", "2024-13-01", "2024-00-10", "2024-1-01", "2024/01/01", "-024-01-01", ""});
  Arena arena;
  CHECK(parse_date("1970-01-02") == 1);
  for (Days day = *parse_date("0000-01-01"); day <= *parse_date("9999-12-31"); day += 997) {
    CHECK(parse_date(make_date(day, arena).text()) == day);
  }
  CHECK(make_date(*parse_date("9999-12-31") + 1, arena).is(Kind::absent));
}

TEST_CASE("formats") {
  check_predicate(is_time, {"09:30:00Z", "09:30:00.25+05:30", "23:59:60z", "15:59:60-08:00", "01:29:60+01:30"},
                  {"09:30:00", "09:30Z", "24:00:00Z", "22:59:60Z", "09:30:00.Z", "09:30:00+24:00", "09:30:00Z "});
  check_predicate(is_datetime, {"2024-02-29T09:30:00Z", "2024-02-29t09:30:00-01:00"},
                  {"2023-02-29T09:30:00Z", "2024-02-29 09:30:00Z", "2024-02-29", "2024-02-29T"});
  check_predicate(is_uuid, {"123E4567-e89b-12d3-a456-426614174000"},
                  {"123e4567e89b12d3a456426614174000", "123e4567-e89b-12d3-a456-42661417400g", ""});
  check_predicate(
      is_email, {"a.b+c@example.co.uk", R"("a @\"b"@example.com)", "a@[192.0.2.1]", "a@[IPv6:2001:db8::1]"},
      {"a", "@example.com", "a@", "a..b@example.com", "a.@example.com", "a b@example.com", "a@example", "a@-x.example",
       "a@b@example.com", "a@[192.0.2.300]", "a@example.com\n", std::string(65, 'a') + "@example.com"});
  check_predicate(is_url,
                  {"https://example.com", "HTTP://example.com:8080/a%20b?q=1#top", "https://example.com/München",
                   "http://192.0.2.1/", "http://[2001:db8::1]:80", "http://[2001:db8::1]"},
                  {"example.com", "ftp://example.com", "https://", "https:///a", "https://a.example@b.example",
                   "https://example.com/a b", "https://example.com/%2", "https://example.com:65536",
                   "https://example.com:", "https://example.com/<b>", "https://example.com\\a",
                   "https://example.com/\u200B", "http://192.0.2.300"});
}
