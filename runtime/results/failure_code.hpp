#pragma once

// The built-in codes of findings and results. Their names are part of the result format and never change.

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "gatelang/outcome.hpp"
#include "memory/budget.hpp"

namespace gatelang::runtime {

enum class FailureCode : std::uint8_t {
  // A model call that produced no answer.
  token_limit,
  refused,
  filtered,
  unfinished,
  garbled,
  no_tool_call,
  unknown_stop,
  timeout,
  rate_limited,
  quota_exhausted,
  server_error,
  request_error,
  unknown_error,
  unknown_response,
  budget,
  abandoned,

  // Text that has no single JSON value, and the repair that extracts one.
  empty,
  no_json,
  truncated,
  malformed,
  duplicate_key,
  ambiguous,
  wrapped,

  // A value that does not match its type.
  missing,
  wrong_type,
  blank,
  out_of_range,
  wrong_size,
  no_match,
  not_in_set,
  unknown_key,
  unknown_id,
  duplicate,
  missing_row,
  not_in_source,
  unknown_link,
  unknown_citation,
  condition,
  unknown_tool,
  bad_definition,
  model_validation,

  // Repairs that have no corresponding failure.
  string_to_number,
  string_to_bool,
  string_to_null,
  string_to_json,
  null_as_absent,
  letter_case,
  key_case,
  padding,
  computed_field,
  out_of_order,
  source_text,

  // An `on failure` value that fails its own checks.
  bad_fallback,

  // A formula that does not compile or run, and the warnings about one.
  syntax,
  unknown_name,
  unknown_function,
  wrong_arguments,
  bad_input,
  no_result,
  no_input,
  sample_failed,
  example_failed,
  not_evaluable,
  fails_on_sample,
  unused_input,
  not_allowed,

  // An exceeded limit.
  size,
  depth,
  steps,
  memory,
  pattern,
  host_function,
};

struct FailureCodeInfo {
  FailureCode code;
  Gate gate;
  std::string_view name;
  /// A formula reports the same code with the gate `sandbox`.
  bool applies_to_formulas = false;
};

/// Indexed by `FailureCode`. A test compares it with the tables in the manual.
inline constexpr FailureCodeInfo failure_codes[] = {
    {FailureCode::token_limit, Gate::call, "token_limit"},
    {FailureCode::refused, Gate::call, "refused"},
    {FailureCode::filtered, Gate::call, "filtered"},
    {FailureCode::unfinished, Gate::call, "unfinished"},
    {FailureCode::garbled, Gate::call, "garbled"},
    {FailureCode::no_tool_call, Gate::call, "no_tool_call"},
    {FailureCode::unknown_stop, Gate::call, "unknown_stop"},
    {FailureCode::timeout, Gate::call, "timeout"},
    {FailureCode::rate_limited, Gate::call, "rate_limited"},
    {FailureCode::quota_exhausted, Gate::call, "quota_exhausted"},
    {FailureCode::server_error, Gate::call, "server_error"},
    {FailureCode::request_error, Gate::call, "request_error"},
    {FailureCode::unknown_error, Gate::call, "unknown_error"},
    {FailureCode::unknown_response, Gate::call, "unknown_response"},
    {FailureCode::budget, Gate::call, "budget"},
    {FailureCode::abandoned, Gate::call, "abandoned"},
    {FailureCode::empty, Gate::parse, "empty"},
    {FailureCode::no_json, Gate::parse, "no_json"},
    {FailureCode::truncated, Gate::parse, "truncated"},
    {FailureCode::malformed, Gate::parse, "malformed"},
    {FailureCode::duplicate_key, Gate::parse, "duplicate_key"},
    {FailureCode::ambiguous, Gate::parse, "ambiguous"},
    {FailureCode::wrapped, Gate::parse, "wrapped"},
    {FailureCode::missing, Gate::schema, "missing"},
    {FailureCode::wrong_type, Gate::schema, "wrong_type", true},
    {FailureCode::blank, Gate::schema, "blank"},
    {FailureCode::out_of_range, Gate::schema, "out_of_range"},
    {FailureCode::wrong_size, Gate::schema, "wrong_size"},
    {FailureCode::no_match, Gate::schema, "no_match"},
    {FailureCode::not_in_set, Gate::schema, "not_in_set"},
    {FailureCode::unknown_key, Gate::schema, "unknown_key"},
    {FailureCode::unknown_id, Gate::schema, "unknown_id"},
    {FailureCode::duplicate, Gate::schema, "duplicate"},
    {FailureCode::missing_row, Gate::schema, "missing_row"},
    {FailureCode::not_in_source, Gate::schema, "not_in_source"},
    {FailureCode::unknown_link, Gate::schema, "unknown_link"},
    {FailureCode::unknown_citation, Gate::schema, "unknown_citation"},
    {FailureCode::condition, Gate::schema, "condition"},
    {FailureCode::unknown_tool, Gate::schema, "unknown_tool"},
    {FailureCode::bad_definition, Gate::schema, "bad_definition"},
    {FailureCode::model_validation, Gate::schema, "model_validation"},
    {FailureCode::string_to_number, Gate::schema, "string_to_number"},
    {FailureCode::string_to_bool, Gate::schema, "string_to_bool"},
    {FailureCode::string_to_null, Gate::schema, "string_to_null"},
    {FailureCode::string_to_json, Gate::schema, "string_to_json"},
    {FailureCode::null_as_absent, Gate::schema, "null_as_absent"},
    {FailureCode::letter_case, Gate::schema, "letter_case"},
    {FailureCode::key_case, Gate::schema, "key_case"},
    {FailureCode::padding, Gate::schema, "padding"},
    {FailureCode::computed_field, Gate::schema, "computed_field"},
    {FailureCode::out_of_order, Gate::schema, "out_of_order"},
    {FailureCode::source_text, Gate::schema, "source_text"},
    {FailureCode::bad_fallback, Gate::rule, "bad_fallback"},
    {FailureCode::syntax, Gate::sandbox, "syntax"},
    {FailureCode::unknown_name, Gate::sandbox, "unknown_name"},
    {FailureCode::unknown_function, Gate::sandbox, "unknown_function"},
    {FailureCode::wrong_arguments, Gate::sandbox, "wrong_arguments"},
    {FailureCode::bad_input, Gate::sandbox, "bad_input"},
    {FailureCode::no_result, Gate::sandbox, "no_result"},
    {FailureCode::no_input, Gate::sandbox, "no_input"},
    {FailureCode::sample_failed, Gate::sandbox, "sample_failed"},
    {FailureCode::example_failed, Gate::sandbox, "example_failed"},
    {FailureCode::not_evaluable, Gate::sandbox, "not_evaluable"},
    {FailureCode::fails_on_sample, Gate::sandbox, "fails_on_sample"},
    {FailureCode::unused_input, Gate::sandbox, "unused_input"},
    {FailureCode::not_allowed, Gate::sandbox, "not_allowed"},
    {FailureCode::size, Gate::limit, "size", true},
    {FailureCode::depth, Gate::limit, "depth", true},
    {FailureCode::steps, Gate::limit, "steps", true},
    {FailureCode::memory, Gate::limit, "memory", true},
    {FailureCode::pattern, Gate::limit, "pattern"},
    {FailureCode::host_function, Gate::limit, "host_function"},
};

static_assert(std::ranges::all_of(failure_codes, [](const FailureCodeInfo& info) {
  return &info == &failure_codes[std::to_underlying(info.code)];
}));

/// The name is a null-terminated literal.
constexpr std::string_view get_code_name(FailureCode code) { return failure_codes[std::to_underlying(code)].name; }
constexpr Gate get_gate(FailureCode code) { return failure_codes[std::to_underlying(code)].gate; }

constexpr FailureCode to_failure_code(LimitKind kind) {
  switch (kind) {
    case LimitKind::size: return FailureCode::size;
    case LimitKind::depth: return FailureCode::depth;
    case LimitKind::steps: return FailureCode::steps;
    case LimitKind::memory: return FailureCode::memory;
    case LimitKind::pattern: return FailureCode::pattern;
    case LimitKind::host_function: return FailureCode::host_function;
  }
  std::unreachable();
}

/// The code of a finding: a `FailureCode`, or the name of a rule, a type, a junk pattern, a format or a JSON Schema
/// keyword. It does not own the name. Two codes are equal if their names are, as they are for a reader of the result.
class FindingCode {
 public:
  /// No code.
  constexpr FindingCode() = default;
  constexpr FindingCode(FailureCode code) : name_(get_code_name(code)) {}
  constexpr FindingCode(std::string_view name) : name_(name) {}
  constexpr FindingCode(const std::string& name) : name_(name) {}
  constexpr FindingCode(const char* name) : name_(name) {}

  constexpr std::string_view name() const { return name_; }
  constexpr operator std::string_view() const { return name_; }
  constexpr bool empty() const { return name_.empty(); }

  constexpr bool operator==(FailureCode code) const { return name_ == get_code_name(code); }
  constexpr bool operator==(const std::convertible_to<std::string_view> auto& other) const {
    return name_ == std::string_view(other);
  }

 private:
  std::string_view name_;
};

}  // namespace gatelang::runtime
