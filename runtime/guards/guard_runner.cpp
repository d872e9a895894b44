#include "guards/guard_runner.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <new>
#include <span>

#include "free_text/masker.hpp"
#include "guards/indexed_answer.hpp"
#include "guards/result_size.hpp"
#include "json/syntax_errors.hpp"
#include "memory/budget_size.hpp"
#include "providers/conflicting_answers.hpp"
#include "salvage/code_fence.hpp"
#include "salvage/free_text.hpp"
#include "salvage/refusals.hpp"
#include "text/utf8.hpp"

namespace gatelang::runtime {
namespace {

bool is_deeper_than(Value value, std::size_t depth) {
  if (!value.is_any(make_kind_mask(Kind::list, Kind::object))) return false;
  if (depth == 0) return true;
  const auto is_deeper = [&](Value child) { return is_deeper_than(child, depth - 1); };
  return value.is(Kind::list) ? std::ranges::any_of(value.items(), is_deeper)
                              : std::ranges::any_of(value.members(), is_deeper, &Member::value);
}

Finding make_finding(FailureCode code, std::string_view message) {
  return {.gate = get_gate(code), .code = code, .message = message};
}

Finding make_salvage_finding(std::string_view message, std::span<const std::string_view> spans, Arena& arena) {
  auto* removed = arena.allocate_array<Value>(spans.size());
  std::size_t count = 0;
  for (const std::string_view text : spans) {
    if (text.empty()) continue;
    removed[count++] = Value::string(
        find_invalid_utf8(text) == std::string_view::npos ? text : arena.copy_text(escape_for_display(text)));
  }
  return {.gate = Gate::parse,
          .action = Action::salvaged,
          .code = FailureCode::wrapped,
          .message = message,
          .was = Value::list(removed, count)};
}

}  // namespace

GuardRunner::GuardRunner(const GuardEntry& guard, Machine& machine, std::size_t input_bytes)
    : guard_(guard),
      machine_(machine),
      environment_(machine.environment),
      result_(*environment_.result),
      input_bytes_(input_bytes) {
  result_.guard = guard.name;
  result_.version = guard.version;
  result_.outcome = Outcome::rejected;
  result_.posture = Posture::none;
  result_.gate = Gate::none;
  result_.retry = false;
  result_.code = {};
  result_.model = {};
  result_.value = Value::null();
  result_.findings.clear();
  result_.findings_omitted = 0;
  result_.usage.reset();
  if (!result_.formulas.empty()) result_.formulas.clear();
  reset_budgets();
}

[[gnu::always_inline]] inline void GuardRunner::reset_budgets() {
  const Limits& limits = *environment_.limits;
  Arena& arena = *environment_.arena;
  environment_.budget = Budget(compute_budget(limits.steps, limits.steps_per_byte, input_bytes_));
  arena.set_limit(compute_memory_budget(compute_memory_limit(), 1, arena.get_used_bytes()));
}

std::size_t GuardRunner::compute_memory_limit() const {
  return compute_memory_budget(environment_.limits->memory, environment_.limits->memory_per_byte, input_bytes_);
}

/// `Budget` and `Arena` know only their totals, so this appends the settings that a total was computed from.
std::string GuardRunner::format_limit_message(const LimitExceeded& exceeded) const {
  const Limits& limits = *environment_.limits;
  const std::string_view message = exceeded.what();
  const std::uint64_t step_limit = compute_budget(limits.steps, limits.steps_per_byte, input_bytes_);
  if (message.starts_with(fmt::format("step limit exceeded: more than {} steps", step_limit))) {
    return fmt::format("{} (limits.steps = {}, limits.steps_per_byte = {}, input = {} bytes)", message, limits.steps,
                       limits.steps_per_byte, input_bytes_);
  }
  if (exceeded.kind() == LimitKind::memory && message.starts_with("memory limit exceeded")) {
    return fmt::format("{} (limits.memory = {}, limits.memory_per_byte = {}, input = {} bytes)", message, limits.memory,
                       limits.memory_per_byte, input_bytes_);
  }
  return std::string(message);
}

void GuardRunner::reject_over_limit(const LimitExceeded& exceeded) {
  Arena& arena = *environment_.arena;
  arena.set_limit(Arena::unlimited);
  reject(make_finding(to_failure_code(exceeded.kind()), arena.copy_text(format_limit_message(exceeded))));
}

void GuardRunner::throw_depth_exceeded() const {
  throw LimitExceeded(LimitKind::depth, format_depth_message(environment_.limits->answer_depth));
}

void GuardRunner::prepare_given(Value given) {
  if (guard_.prepare_procedure == Instruction::no_index) return;
  const Program& program = *environment_.program;
  Arena& arena = *environment_.arena;
  const Value data = given.is_null_or_absent() ? Value::object(nullptr, 0) : given;
  try {
    environment_.prepared = {arena.allocate_array<Value>(program.givens.size()),
                             arena.allocate_array<IndexedTable>(program.tables.size())};
    if (machine_.run(guard_.prepare_procedure, {&data, 1})) return;
  } catch (const LimitExceeded& exceeded) {
    throw InvalidGivenError(fmt::format("given: {}", format_limit_message(exceeded)));
  } catch (const SandboxLimitExceeded&) {
    // The machine has recorded the limit as its failure, which is reported below.
  }
  arena.set_limit(Arena::unlimited);
  // The message quotes the host's data, which may contain a secret.
  CheckResult carrier;
  carrier.findings.push_back(machine_.get_failure());
  if (guard_.masker != nullptr) guard_.masker->mask_findings(carrier, data, arena);
  const Finding& failure = carrier.findings.front();
  throw InvalidGivenError(fmt::format("given{}: {}", failure.path.substr(1), failure.message));
}

template <class Function>
void GuardRunner::run_with_limits(Function function) {
  try {
    function();
  } catch (const LimitExceeded& exceeded) {
    reject_over_limit(exceeded);
  } catch (const SandboxLimitExceeded&) {
    environment_.arena->set_limit(Arena::unlimited);
    reject(machine_.get_failure());
  } catch (const std::bad_alloc&) {
    // The message is a literal, and `clear` keeps the capacity, because any allocation may throw again.
    result_.findings.clear();
    reject(make_finding(FailureCode::memory, "the process is out of memory"));
  }
  if (guard_.can_expand || !result_.findings.empty() || result_.findings_omitted > 0) enforce_result_size();
  if (!result_.is_valid()) apply_fallback();
  mask_findings();
}

void GuardRunner::mask_findings() {
  if (guard_.masker != nullptr && !result_.findings.empty())
    guard_.masker->mask_findings(result_, input_, *environment_.arena);
}

[[gnu::always_inline]] inline bool GuardRunner::reject_if_too_long(std::size_t byte_count) {
  const std::size_t limit = std::min<std::size_t>(environment_.limits->answer_bytes, UINT32_MAX);
  if (byte_count <= limit) [[likely]]
    return false;
  reject_too_long(byte_count, limit);
  return true;
}

void GuardRunner::reject_too_long(std::size_t byte_count, std::size_t limit) {
  const std::string message =
      fmt::format("size limit exceeded: the answer has {} bytes (limits.answer_bytes = {})", byte_count, limit);
  reject(make_finding(FailureCode::size, environment_.arena->copy_text(message)));
}

void GuardRunner::check_text(std::string_view text, bool stopped_normally) {
  stopped_normally_ = stopped_normally;
  run_with_limits([&] {
    if (reject_if_too_long(text.size())) return;
    if (can_index_answer()) [[likely]]
      return index_and_check(text, true);
    input_ = Value::string(environment_.arena->copy_text(text));
    parse_and_check(input_.text());
  });
}

void GuardRunner::check_value(Value answer, bool stopped_normally) {
  stopped_normally_ = stopped_normally;
  input_ = answer;
  run_with_limits([&] { check_answer(answer); });
}

void GuardRunner::check_response(Value response, std::string_view tool) {
  run_with_limits([&] { check_envelope(response, tool); });
}

void GuardRunner::check_response_text(std::string_view json, std::string_view tool) {
  // The levels of nesting that a response adds around an answer that is an object.
  constexpr std::size_t envelope_depth = 8;
  run_with_limits([&] {
    if (reject_if_too_long(json.size())) return;
    Arena& arena = *environment_.arena;
    const ParseResult parsed =
        machine_.reader().read(arena.copy_text(json), arena, environment_.limits->answer_depth + envelope_depth);
    if (parsed) return check_envelope(parsed->value, tool);
    if (parsed.error().kind == JsonErrorKind::too_deep) throw_depth_exceeded();
    const std::string message =
        fmt::format("the response is not valid JSON at byte {}: {}", parsed.error().offset, parsed.error().reason);
    reject(make_finding(FailureCode::unknown_response, arena.copy_text(message)));
  });
}

void GuardRunner::check_answer(Value answer) {
  if (!answer.is(Kind::string)) {
    if (is_deeper_than(answer, environment_.limits->answer_depth)) throw_depth_exceeded();
    return run_checks(answer);
  }
  if (reject_if_too_long(answer.size())) return;
  can_index_answer() ? index_and_check(answer.text(), false) : parse_and_check(answer.text());
}

bool GuardRunner::can_index_answer() const {
  return !guard_.takes_text && environment_.program->replaced_opcodes.empty();
}

[[gnu::always_inline]] inline void GuardRunner::index_and_check(std::string_view text, bool is_input) {
  const IndexedAnswer answer(text, guard_.junk_scanner, machine_);
  if (is_input) input_ = Value::string(answer.get_text());
  parse_and_check(answer.get_text());
}

void GuardRunner::check_envelope(Value response, std::string_view tool) {
  input_ = response;
  Response parsed = read_response(response, *environment_.arena);
  const Value answer = parsed.failure ? Value() : select_answer(parsed, tool, *environment_.arena);
  result_.model = parsed.model;
  result_.usage = parsed.usage;
  if (tool.empty() && !guard_.takes_text && !parsed.tool_calls.empty()) {
    detect_conflicting_answers(parsed, guard_.expected_shape, machine_.reader(), *environment_.arena,
                               environment_.limits->answer_depth);
  }
  stopped_normally_ = true;
  if (!parsed.failure) return check_answer(answer);
  reject({.gate = parsed.failure->gate, .code = parsed.failure->code, .message = parsed.failure->message},
         parsed.failure->retry);
}

[[gnu::always_inline]] inline void GuardRunner::parse_and_check(std::string_view text) {
  if (guard_.takes_text) [[unlikely]]
    return check_free_text(text);
  if (!guard_.salvages) return parse_strictly_and_check(text);
  check_salvaged(salvage_json(text, guard_.expected_shape, machine_.reader(), *environment_.arena,
                              environment_.limits->answer_depth));
}

[[gnu::always_inline]] inline void GuardRunner::check_salvaged(
    const std::expected<SalvagedJson, SalvageError>& salvaged) {
  if (!salvaged) return reject_unparsable(salvaged.error().code, salvaged.error().message);
  if ((!salvaged->before.empty() || !salvaged->after.empty()) && !record_salvage(*salvaged)) return;
  run_checks(salvaged->value.copy_as_scalars());
}

bool GuardRunner::record_salvage(const SalvagedJson& salvaged) {
  if (reject_refusal(salvaged)) return false;
  const std::string_view message = guard_.takes_query        ? "removed the text around the query"
                                   : salvaged.after.empty()  ? "removed the text before the JSON value"
                                   : salvaged.before.empty() ? "removed the text after the JSON value"
                                                             : "removed the text before and after the JSON value";
  result_.findings.push_back(
      make_salvage_finding(message, std::array{salvaged.before, salvaged.after}, *environment_.arena));
  return true;
}

void GuardRunner::check_free_text(std::string_view text) {
  if (is_utf16(text)) return reject_unparsable(FailureCode::malformed, utf16_message);
  if (find_invalid_utf8(text) != text.npos)
    return reject_unparsable(FailureCode::malformed, "the answer is not valid UTF-8");
  Arena& arena = *environment_.arena;
  const auto salvaged = salvage_free_text(text, arena);
  if (!salvaged) return reject_unparsable(salvaged.error().code, salvaged.error().message);
  if (is_blank(salvaged->text)) {
    return reject_unparsable(FailureCode::empty, salvaged->removed.empty()
                                                     ? "the answer is empty"
                                                     : "the answer has only reasoning or special tokens");
  }
  if (!salvaged->removed.empty()) {
    result_.findings.push_back(make_salvage_finding("removed reasoning or special tokens", salvaged->removed, arena));
  }
  if (guard_.takes_query) return check_salvaged(salvage_fenced_code(salvaged->text, arena));
  run_checks(Value::string(salvaged->text));
}

void GuardRunner::reject_unparsable(FailureCode code, std::string_view message) {
  // Without a normal stop, truncation usually means a token limit, which a retry would reach again.
  // The host chooses the encoding, so a retry cannot correct UTF-16.
  const bool retry = code == FailureCode::truncated ? stopped_normally_ : message != utf16_message;
  reject(make_finding(code, message), retry);
}

bool GuardRunner::reject_refusal(const SalvagedJson& salvaged) {
  if (guard_.junk_scanner == nullptr) return false;
  Arena& arena = *environment_.arena;
  const auto match = find_refusal(salvaged.prose, *guard_.junk_scanner, arena, environment_.budget);
  if (!match) return false;
  constexpr std::size_t max_quote_length = 80;
  const std::string message = fmt::format("the text around the {} is a refusal: {}.{} matches \"{}\"",
                                          guard_.takes_query ? "query" : "JSON value", match->rule->list,
                                          match->rule->name, escape_for_display(match->text, max_quote_length));
  reject({.gate = Gate::junk, .code = match->rule->name, .message = arena.copy_text(message)});
  return true;
}

void GuardRunner::enforce_result_size() {
  // Apart from computed fields, only a repair adds to the value.
  const auto may_add = [](const Finding& finding) { return finding.gate != Gate::parse; };
  const bool may_expand =
      guard_.can_expand || result_.findings_omitted > 0 || std::ranges::any_of(result_.findings, may_add);
  if (!may_expand) return;
  try {
    const std::size_t limit = compute_memory_limit();
    ResultSizeMeter meter(limit);
    meter.charge_findings(result_.findings);
    // Fast path: each part of the value is then in the arena or is the `now` of a finding. If those are far below the
    // limit, so is the value.
    constexpr std::size_t safety_factor = 16;
    const bool is_bounded =
        !guard_.can_expand && result_.findings_omitted == 0 && input_.is(Kind::string) && can_index_answer();
    if (is_bounded &&
        std::max(meter.get_charged_bytes(), environment_.arena->get_used_bytes()) <= limit / safety_factor)
      return;
    meter.charge_value(result_.value);
  } catch (const LimitExceeded& exceeded) {
    result_.outcome = Outcome::rejected;
    result_.posture = Posture::none;
    result_.value = Value::null();
    result_.findings.clear();
    result_.findings_omitted = 0;
    reject_over_limit(exceeded);
  }
}

void GuardRunner::parse_strictly_and_check(std::string_view text) {
  Arena& arena = *environment_.arena;
  const ParseResult parsed = machine_.reader().read(text, arena, environment_.limits->answer_depth);
  if (parsed) return run_checks(parsed->value);
  if (parsed.error().kind == JsonErrorKind::too_deep) throw_depth_exceeded();
  const std::string message =
      fmt::format("not valid JSON at byte {}: {}", parsed.error().offset, parsed.error().reason);
  reject(make_finding(to_failure_code(parsed.error().kind), arena.copy_text(message)));
}

void GuardRunner::run_checks(Value answer) {
  const std::optional<Value> output = machine_.run(guard_.check_procedure, {&answer, 1});
  if (!output) return machine_.report_failure();
  result_.value = output->copy_as_scalars();
  if (const std::optional<Finding> escalation = machine_.resolve_escalations()) [[unlikely]] {
    result_.outcome = Outcome::escalated;
    result_.posture = Posture::escalate;
    result_.gate = escalation->gate;
    result_.code = escalation->code;
  } else {
    result_.outcome = result_.has_repairs() ? Outcome::repaired : Outcome::accepted;
  }
  if (!result_.formulas.empty()) warn_of_unused_inputs(result_, *environment_.arena, environment_.limits->findings);
}

void GuardRunner::reject_call(const CallFailure& failure) {
  reject({.gate = failure.gate, .code = failure.code, .message = failure.message}, failure.retry);
  apply_fallback();
  mask_findings();
}

void GuardRunner::reject(const Finding& finding, bool retry) {
  // A limit can end a run that has already reported a failure.
  if (result_.gate == Gate::none || result_.findings.empty()) {
    result_.gate = finding.gate;
    result_.code = finding.code;
    result_.retry = retry;
  }
  result_.findings.push_back(finding);
}

void GuardRunner::apply_fallback() {
  if (guard_.fallback_procedure == Instruction::no_index) return;
  Arena& arena = *environment_.arena;
  // Findings about the `on failure` value are not about the model's answer, so they go to a discarded result.
  CheckResult fallback_result;
  environment_.result = &fallback_result;
  reset_budgets();
  std::string error_message;
  try {
    if (const std::optional<Value> value = machine_.run(guard_.fallback_procedure, {})) {
      ResultSizeMeter(compute_memory_limit()).charge_value(*value);
      result_.outcome = Outcome::fallback;
      result_.posture = guard_.posture;
      result_.value = *value;
      result_.formulas = std::move(fallback_result.formulas);
    } else {
      const Finding failure = machine_.get_failure();
      error_message = fmt::format("{}: {}", failure.path, failure.message);
    }
  } catch (const LimitExceeded& exceeded) {
    error_message = format_limit_message(exceeded);
  } catch (const SandboxLimitExceeded&) {
    error_message = "a formula in it exceeds a limit";
  }
  environment_.result = &result_;
  arena.set_limit(Arena::unlimited);
  if (error_message.empty()) return;
  result_.findings.push_back(make_finding(FailureCode::bad_fallback,
                                          arena.copy_text("the `on failure` value cannot be used: " + error_message)));
}

}  // namespace gatelang::runtime
