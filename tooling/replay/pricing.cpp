#include "replay/pricing.hpp"

#include <algorithm>
#include <ranges>
#include <stdexcept>
#include <vector>

#include "gatelang/errors.hpp"
#include "source/diagnostics.hpp"
#include "values/number.hpp"

namespace gatelang::tooling {
namespace {

/// A larger value is treated as an error in the log, and is left unpriced. This also prevents overflow in the sums.
constexpr std::uint64_t max_call_tokens = 1'000'000'000;
constexpr std::int64_t max_call_cost = 1'000'000'000;

std::optional<Money> parse_logged_cost(runtime::Value cost) {
  if (!cost.is_number() || runtime::compare_numbers(cost, runtime::Value::integer(max_call_cost)) > 0)
    return std::nullopt;
  std::string text;
  runtime::write_number(text, cost);
  try {
    return Money::nearest(text);
  } catch (const std::invalid_argument&) {
    return std::nullopt;
  }
}

}  // namespace

void Pricing::add_ladder_prices(const Plan& ladder) {
  for (const Step& segment : ladder.steps) {
    if (segment.price) prices_.emplace(segment.model, *segment.price);
  }
}

void Pricing::add_price(std::string_view setting) {
  const std::size_t equals = setting.rfind('=');
  const auto comma_count = equals == setting.npos ? 0 : std::ranges::count(setting.substr(equals), ',');
  if (comma_count < 1 || comma_count > 3) {
    throw Error("--price must be MODEL=INPUT,OUTPUT[,CACHE_READ[,CACHE_WRITE]], got " + lang::quote_code(setting));
  }
  try {
    std::vector<Money> amounts;
    for (const auto field : std::views::split(setting.substr(equals + 1), ',')) {
      amounts.push_back(Money::parse(std::string_view(field)));
    }
    Price price;
    price.input = amounts[0];
    price.output = amounts[1];
    if (amounts.size() > 2) price.cache_read = amounts[2];
    if (amounts.size() > 3) price.cache_write = amounts[3];
    prices_[std::string(setting.substr(0, equals))] = price;
  } catch (const std::invalid_argument& error) {
    throw Error("--price " + lang::quote_code(setting) + ": " + error.what());
  }
}

Bill Pricing::compute_bill(runtime::Value cost, std::string_view model, std::optional<Usage> usage) const {
  Bill bill{usage, parse_logged_cost(cost)};
  const Usage tokens = usage.value_or(Usage());
  if (bill.cost || std::max(tokens.input_tokens, tokens.output_tokens) > max_call_tokens) return bill;
  auto price = prices_.find(model);
  if (price == prices_.end()) price = prices_.find("*");
  if (price != prices_.end() && (usage || !price->second.counts_tokens())) bill.cost = price->second.of(tokens);
  return bill;
}

}  // namespace gatelang::tooling
