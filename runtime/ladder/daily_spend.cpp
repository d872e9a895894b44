#include "ladder/daily_spend.hpp"

#include <fmt/format.h>

#include <stdexcept>

#include "json/object_reader.hpp"
#include "json/stream_writer.hpp"

namespace gatelang::runtime {
namespace {

/// An account with no `format` member has format 1.
constexpr std::uint64_t account_format = 1;

}  // namespace

Days to_utc_day(std::int64_t now) {
  constexpr std::int64_t seconds_per_day = 86'400;
  constexpr std::int64_t start_of_year_10000 = 253'402'300'800;
  if (now < 0 || now >= start_of_year_10000) {
    throw std::invalid_argument(
        fmt::format("`now` is {}; expected seconds since 1970, from 0 to {}", now, start_of_year_10000 - 1));
  }
  return static_cast<Days>(now / seconds_per_day);
}

DailySpend::DailySpend(std::string_view json) {
  Arena arena;
  const ObjectReader reader = ObjectReader::parse(json, "account", arena);
  if (reader.has_member("format") && reader.get_count("format") != account_format) {
    reader.throw_invalid_member(
        "format", fmt::format("this release reads only format {}, but the account has format {}", account_format,
                              reader.get_count("format")));
  }
  reader.require_known_keys({"format", "day", "spent"});
  const std::optional<Days> day = parse_date(reader.get_string("day"));
  if (!day) reader.throw_invalid_member("day", "expected a date as YYYY-MM-DD");
  day_ = *day;
  spent_ = reader.get_money("spent");
}

std::optional<DailySpend::Reservation> DailySpend::reserve_amount(Money amount, Days today,
                                                                  std::optional<Money> budget) {
  const std::scoped_lock lock(mutex_);
  if (today > day_) {
    day_ = today;
    spent_ = {};
  }
  if (budget && (spent_ >= *budget || amount > *budget - spent_)) return {};
  spent_ += amount;
  return Reservation{day_, amount};
}

void DailySpend::commit_cost(Reservation reservation, Money cost) {
  const std::scoped_lock lock(mutex_);
  if (cost >= reservation.amount) {
    spent_ += cost - reservation.amount;
  } else if (reservation.day == day_) {
    spent_ -= reservation.amount - cost;
  }
}

Money DailySpend::get_spent(Days today) const {
  const std::scoped_lock lock(mutex_);
  return today > day_ ? Money() : spent_;
}

std::string DailySpend::to_json() const {
  const std::scoped_lock lock(mutex_);
  Arena arena;
  std::string out;
  JsonWriter writer(out);
  writer.begin_object().write_member("format", account_format).write_member("day", make_date(day_, arena).text());
  writer.write_member("spent", spent_).end_object();
  return out;
}

}  // namespace gatelang::runtime
