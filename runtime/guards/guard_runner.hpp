#pragma once

#include <cstddef>
#include <cstdint>
#include <expected>
#include <stdexcept>
#include <string>
#include <string_view>

#include "gatelang/limits.hpp"
#include "providers/response.hpp"
#include "results/check_result.hpp"
#include "salvage/salvage.hpp"
#include "vm/machine.hpp"
#include "vm/program.hpp"

namespace gatelang::runtime {

class Masker;

/// A compiled guard: the indexes of its procedures, and the options for parsing an answer.
struct GuardEntry {
  std::string_view name;
  std::uint32_t version = 0;
  bool takes_text = false;
  ExpectedShape expected_shape = {};
  /// Validates and indexes the given data. It is `no_index` if the guard uses none.
  std::uint32_t prepare_procedure = Instruction::no_index;
  std::uint32_t check_procedure = Instruction::no_index;
  std::uint32_t fallback_procedure = Instruction::no_index;
  Posture posture = Posture::none;
  /// False for a JSON Schema validator, whose input must be exactly one JSON value.
  bool salvages = true;
  /// The guard's junk lists, for the prose that salvage removes; null if it has none.
  const JunkScanner* junk_scanner = nullptr;
  /// The output has computed fields, so its value may be far larger than an answer that needs no repair.
  bool can_expand = false;
  /// With `takes_text`: a code fence is salvaged.
  bool takes_query = false;
  /// Removes secrets from the findings; null if there is nothing to remove.
  const Masker* masker = nullptr;
};

/// The given data does not match its declared types. This is the host's error, so it never becomes a result.
class InvalidGivenError : public std::invalid_argument {
 public:
  using std::invalid_argument::invalid_argument;
};

/// Checks one answer with one guard: salvage, bytecode and fallback. The program, the limits, the arena and the result
/// are those in `machine.environment`.
class GuardRunner {
 public:
  /// `input_bytes` is the size of the answer plus the given data. The step and memory limits grow with it.
  GuardRunner(const GuardEntry& guard, Machine& machine, std::size_t input_bytes);

  /// Validates and indexes `given`, an object or absent, into `environment.prepared`. Throws InvalidGivenError.
  void prepare_given(Value given);

  /// `text` may be any bytes, and is copied. `stopped_normally` means that the provider reported a normal stop, in
  /// which case a truncated answer is retryable.
  void check_text(std::string_view text, bool stopped_normally = false);
  /// Checks a parsed answer. A string is parsed as the model's text.
  void check_value(Value answer, bool stopped_normally = false);
  /// Checks the answer in a provider's response. If `tool` is not empty, the answer is the arguments of its call.
  void check_response(Value response, std::string_view tool);
  void check_response_text(std::string_view json, std::string_view tool);
  void reject_call(const CallFailure& failure);
  /// The copy of the answer that `check_text` made, which strings of the result point into; absent if it was too long.
  Value get_input() const { return input_; }

 private:
  template <class Function>
  void run_with_limits(Function function);
  bool can_index_answer() const;
  /// The fast path of `parse_and_check`. It copies `text`, and sets `input_` to the copy if `is_input`.
  void index_and_check(std::string_view text, bool is_input);
  void parse_and_check(std::string_view text);
  void check_free_text(std::string_view text);
  void check_salvaged(const std::expected<SalvagedJson, SalvageError>& salvaged);
  /// Returns false if the text around the value rejects the answer.
  bool record_salvage(const SalvagedJson& salvaged);
  void mask_findings();
  bool reject_refusal(const SalvagedJson& salvaged);
  void reject_unparsable(FailureCode code, std::string_view message);
  void reject_over_limit(const LimitExceeded& exceeded);
  std::string format_limit_message(const LimitExceeded& exceeded) const;
  [[noreturn]] void throw_depth_exceeded() const;
  void enforce_result_size();
  std::size_t compute_memory_limit() const;
  void parse_strictly_and_check(std::string_view text);
  void check_answer(Value answer);
  void check_envelope(Value response, std::string_view tool);
  bool reject_if_too_long(std::size_t byte_count);
  void reject_too_long(std::size_t byte_count, std::size_t limit);
  void run_checks(Value answer);
  void reject(const Finding& finding, bool retry = false);
  void apply_fallback();
  void reset_budgets();

  const GuardEntry& guard_;
  Machine& machine_;
  Environment& environment_;
  CheckResult& result_;
  std::size_t input_bytes_;
  /// The answer or the response, for masking.
  Value input_;
  bool stopped_normally_ = false;
};

}  // namespace gatelang::runtime
