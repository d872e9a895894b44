#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "gatelang/plan.hpp"
#include "gatelang/receipt.hpp"
#include "values/value.hpp"

namespace gatelang::tooling {

/// Computes the cost of the calls in a log.
class Pricing {
 public:
  /// Adds the price of each step that has one.
  void add_ladder_prices(const Plan& ladder);
  /// Parses `MODEL=INPUT,OUTPUT[,CACHE_READ[,CACHE_WRITE]]`, in prices per million tokens. Throws Error.
  void add_price(std::string_view setting);

  /// `cost` is the logged cost, a number or absent. It takes precedence over the prices.
  Bill compute_bill(runtime::Value cost, std::string_view model, std::optional<Usage> usage) const;

 private:
  std::map<std::string, Price, std::less<>> prices_;
};

}  // namespace gatelang::tooling
