#include <fmt/format.h>

#include <algorithm>

#include "gatelang/errors.hpp"
#include "internal/handles.hpp"
#include "quotes/source_cache.hpp"

namespace gatelang {
namespace {

void prepare_or_throw(runtime::GuardRunner& runner, runtime::Value given) {
  try {
    runner.prepare_given(given);
  } catch (const runtime::InvalidGivenError& error) {
    throw GivenError(error.what());
  }
}

/// Loads the start of `text` into the cache while the given data is prepared. The scan prefetches the rest.
[[gnu::always_inline]] inline void prefetch_answer(std::string_view text) {
  constexpr std::size_t prefetch_size = 512;
  constexpr std::size_t cache_line = 64;
  for (std::size_t offset = 0; offset < prefetch_size; offset += cache_line)
    __builtin_prefetch(text.data() + std::min(offset, text.size()));
}

void initialize_environment(runtime::Machine& machine, const Guard::Data& guard, runtime::Arena& arena,
                            runtime::CheckResult& check_result) {
  runtime::Environment& environment = machine.environment;
  environment.program = guard.program;
  environment.arena = &arena;
  environment.limits = guard.limits;
  environment.prepared = {};
  environment.result = &check_result;
  environment.today = guard.today;
}

}  // namespace

Given Given::parse(std::string_view json) {
  if (json.size() > UINT32_MAX)
    throw GivenError(fmt::format("given: the JSON has {} bytes; the maximum is {}", json.size(), UINT32_MAX));
  auto data = std::make_shared<Data>();
  const auto machine = runtime::Pool<runtime::Machine>::acquire_lease();
  const runtime::ParseResult parsed = machine->reader().read(data->arena.copy_text(json), data->arena);
  if (!parsed)
    throw GivenError(fmt::format("given: not valid JSON at byte {}: {}", parsed.error().offset, parsed.error().reason));
  data->value = parsed->value;
  data->bytes = json.size();
  return HandleAccess::make_given(std::move(data));
}

CheckSession::CheckSession(const Guard& guard)
    : result_(HandleAccess::make_handle<Result>(runtime::Pool<Result::Data>::acquire_object())),
      machine_(runtime::Pool<runtime::Machine>::acquire_lease()) {
  Result::Data& result_data = get_result_data();
  // A pooled result keeps its last guard, which avoids a contended reference count update on every check.
  if (result_data.guard != HandleAccess::get_data(guard)) result_data.guard = HandleAccess::get_data(guard);
  initialize_environment(*machine_, *result_data.guard, result_data.arena, result_data.check_result);
}

runtime::GuardRunner CheckSession::begin(const Given& given, std::size_t bytes) {
  const auto& given_data = HandleAccess::get_data(given);
  if (given_data == nullptr) return begin(runtime::Value(), bytes);
  get_result_data().given = given_data;
  if (given_data->guard != get_result_data().guard) {
    given_data->arena.prefetch();
    return begin(given_data->value, bytes + given_data->bytes);
  }
  machine_->environment.prepared = given_data->prepared_givens;
  return {*get_result_data().guard->entry, *machine_, bytes + given_data->bytes};
}

runtime::GuardRunner CheckSession::begin(runtime::Value given, std::size_t bytes) {
  runtime::GuardRunner runner(*get_result_data().guard->entry, *machine_, bytes);
  if (get_result_data().guard->entry->prepare_procedure != runtime::Instruction::no_index)
    prepare_or_throw(runner, given);
  return runner;
}

std::string_view Guard::name() const { return data_->entry->name; }
std::uint32_t Guard::version() const { return data_->entry->version; }

Result Guard::check(std::string_view text, const Given& given) const {
  if (HandleAccess::get_data(given) != nullptr) prefetch_answer(text);
  CheckSession session(*this);
  session.begin(given, text.size()).check_text(text);
  return session.finish();
}

Result Guard::check_response(std::string_view json, const Given& given, std::string_view tool) const {
  CheckSession session(*this);
  session.begin(given, json.size()).check_response_text(json, tool);
  return session.finish();
}

Result Guard::call_failed(int status, std::string_view detail, const Given& given) const {
  CheckSession session(*this);
  const runtime::CallFailure failure = runtime::make_status_failure(status, detail, session.arena());
  session.begin(given, 0).reject_call(failure);
  return session.finish();
}

Given Guard::prepare(const Given& given) const {
  const auto& source = HandleAccess::get_data(given);
  if (source != nullptr && source->guard == data_) return given;
  auto data = std::make_shared<Given::Data>();
  if (source != nullptr) {
    data->value = source->value;
    data->bytes = source->bytes;
  }
  data->source = source;
  data->guard = data_;
  const auto machine = runtime::Pool<runtime::Machine>::acquire_lease();
  runtime::CheckResult unused_result;
  initialize_environment(*machine, *data_, data->arena, unused_result);
  runtime::GuardRunner runner(*data_->entry, *machine, data->bytes);
  prepare_or_throw(runner, data->value);
  data->prepared_givens = machine->environment.prepared;
  if (!data_->program->string_validators.empty()) {
    // A source can be computed from what an answer selects, so the number of distinct sources has no bound.
    constexpr std::size_t base_capacity = 1 << 16;
    data->folded_sources = std::make_shared<runtime::FoldedSourceCache>(base_capacity + 4 * data->bytes);
    data->prepared_givens.folded_sources = data->folded_sources.get();
  }
  return HandleAccess::make_given(std::move(data));
}

}  // namespace gatelang
