#pragma once

#include <array>
#include <string>
#include <string_view>
#include <utility>

#include "vm/string_validator.hpp"

namespace gatelang::runtime {

/// `quote from SOURCE`. Its argument is SOURCE, and it replaces the quote with the source's own text.
class QuoteValidator final : public StringValidator {
 public:
  static constexpr std::array<std::string_view, 5> span_field_names{"start", "end", "utf16_start", "utf16_end",
                                                                    "count"};
  /// The interned `span_field_names`, or absent values if the quote has no binding.
  using SpanKeys = std::array<Value, span_field_names.size()>;

  /// `source_name` is the text of the SOURCE expression, for messages.
  QuoteValidator(std::string source_name, const SpanKeys& span_keys)
      : source_name_(std::move(source_name)), span_keys_(span_keys) {}

  bool validate_string(const StringValidation& validation) const override;

 private:
  std::string source_name_;
  SpanKeys span_keys_;
};

}  // namespace gatelang::runtime
