#pragma once

// The enumerations of a result, and token usage.

#include <cstdint>
#include <string_view>

namespace gatelang {

enum class Outcome : std::uint8_t {
  accepted,   ///< as the model wrote it, plus computed fields
  repaired,   ///< usable after the repairs that the findings list
  fallback,   ///< failed; the value is the guard's `on failure` value
  rejected,   ///< failed; the value is null
  escalated,  ///< valid, but a rule requires a person's approval; the value is the checked value
};

/// The stage of a check that produced a finding.
enum class Gate : std::uint8_t { none, call, parse, schema, junk, rule, sandbox, limit };

/// What the host should do after a fallback or an escalation: continue with reduced function, or refer the case to a
/// person.
enum class Posture : std::uint8_t { none, degrade, escalate };

/// The action that was taken for a failed check.
enum class Action : std::uint8_t {
  rejected,
  warned,
  salvaged,
  coerced,
  dropped,
  clamped,
  defaulted,
  filled,
  reordered,
  downgraded,
  converted,
  redacted,
  escalated,
};

/// Each returns the name used in JSON, or an empty string for `none`.
std::string_view name(Outcome outcome);
std::string_view name(Gate gate);
std::string_view name(Posture posture);
std::string_view name(Action action);

struct Usage {
  std::uint64_t input_tokens = 0;
  std::uint64_t output_tokens = 0;
  /// The part of `input_tokens` that was read from the provider's prompt cache.
  std::uint64_t cache_read_tokens = 0;
  /// The part of `input_tokens` that was written to the cache. It does not overlap `cache_read_tokens`.
  std::uint64_t cache_write_tokens = 0;
};

}  // namespace gatelang
