// Counters, accounts and the ladder.

#include "handles.hpp"

using namespace gatelang;
using namespace gatelang::c;

namespace {

Bill convert_bill(const gatelang_bill* c_bill) {
  Bill bill;
  if (c_bill == nullptr) return bill;
  if (c_bill->input_tokens > 0 || c_bill->output_tokens > 0) bill.usage = {c_bill->input_tokens, c_bill->output_tokens};
  if (c_bill->cost != nullptr) bill.cost = Money::parse(c_bill->cost);
  return bill;
}

}  // namespace

gatelang_counters* gatelang_counters_new(gatelang_error** error) {
  return make_handle<gatelang_counters>(error, [] { return Counters(); });
}

bool gatelang_counters_record(gatelang_counters* counters, const gatelang_result* result, const char* tier,
                              const char* model, gatelang_error** error) {
  return call_returning_bool(error, [&] {
    get_payload(counters).record(get_payload(result), make_optional_view(tier), make_optional_view(model));
  });
}

bool gatelang_counters_merge(gatelang_counters* counters, const char* json, size_t size, gatelang_error** error) {
  return call_returning_bool(error, [&] { get_payload(counters).merge_json(make_string_view(json, size)); });
}

gatelang_text* gatelang_counters_json(const gatelang_counters* counters, gatelang_error** error) {
  return make_handle<gatelang_text>(error, [&] { return get_payload(counters).json(); });
}

gatelang_text* gatelang_counters_prometheus(const gatelang_counters* counters, gatelang_error** error) {
  return make_handle<gatelang_text>(error, [&] { return get_payload(counters).prometheus(); });
}

gatelang_account* gatelang_account_new(const char* saved, gatelang_error** error) {
  return make_handle<gatelang_account>(error, [&] { return saved != nullptr ? Account::restore(saved) : Account(); });
}

gatelang_text* gatelang_account_json(const gatelang_account* account, gatelang_error** error) {
  return make_handle<gatelang_text>(error, [&] { return get_payload(account).json(); });
}

gatelang_ladder* gatelang_ladder_new(const gatelang_guard* guard, const char* plan, gatelang_account* account,
                                     gatelang_counters* counters, gatelang_error** error) {
  return make_handle<gatelang_ladder>(error, [&] {
    LadderOptions options;
    if (plan != nullptr) options.plan = Plan::parse(plan);
    if (account != nullptr) options.account = account->payload;
    if (counters != nullptr) options.counters = counters->payload;
    return Ladder(get_payload(guard), std::move(options));
  });
}

gatelang_climb* gatelang_climb_start(const gatelang_ladder* ladder, const gatelang_given* given,
                                     gatelang_error** error) {
  return make_handle<gatelang_climb>(
      error, [&] { return ClimbHandleState{get_payload(ladder).climb(get_payload_or_default(given))}; });
}

bool gatelang_climb_next(gatelang_climb* climb, int64_t now, gatelang_model_call* call, gatelang_error** error) {
  return catch_exceptions(error, [&] {
    require_non_null(call, "call");
    const std::optional<ModelCall>& next = get_payload(climb).call = get_payload(climb).climb.next(now);
    if (next) *call = {make_c_view(next->tier), make_c_view(next->model), make_c_view(next->correction)};
    return next.has_value();
  });
}

bool gatelang_climb_answer(gatelang_climb* climb, const char* text, size_t size, const gatelang_bill* bill,
                           gatelang_error** error) {
  return call_returning_bool(
      error, [&] { get_payload(climb).climb.answer(make_string_view(text, size), convert_bill(bill)); });
}

bool gatelang_climb_respond(gatelang_climb* climb, const char* json, size_t size, const char* tool,
                            const gatelang_bill* bill, gatelang_error** error) {
  return call_returning_bool(error, [&] {
    get_payload(climb).climb.respond(make_string_view(json, size), convert_bill(bill), make_optional_view(tool));
  });
}

bool gatelang_climb_fail(gatelang_climb* climb, int status, const char* detail, const gatelang_bill* bill,
                         gatelang_error** error) {
  return gatelang_climb_fail_retry_after(climb, status, detail, nullptr, bill, error);
}

bool gatelang_climb_answer_cached(gatelang_climb* climb, const char* text, size_t size, const gatelang_bill* bill,
                                  uint64_t cache_read_tokens, uint64_t cache_write_tokens, gatelang_error** error) {
  return call_returning_bool(error, [&] {
    Bill converted = convert_bill(require_non_null(bill, "bill"));
    converted.usage = Usage{bill->input_tokens, bill->output_tokens, cache_read_tokens, cache_write_tokens};
    get_payload(climb).climb.answer(make_string_view(text, size), converted);
  });
}

bool gatelang_climb_fail_retry_after(gatelang_climb* climb, int status, const char* detail, const char* retry_after,
                                     const gatelang_bill* bill, gatelang_error** error) {
  return call_returning_bool(error, [&] {
    get_payload(climb).climb.fail(status, make_optional_view(detail), convert_bill(bill),
                                  make_optional_view(retry_after));
  });
}

gatelang_stream* gatelang_climb_start_stream(gatelang_climb* climb, const char* tool, bool starts_in_reasoning,
                                             gatelang_error** error) {
  return make_handle<gatelang_stream>(error, [&] {
    return AnyStream(get_payload(climb).climb.stream(make_stream_options(tool, starts_in_reasoning)));
  });
}

bool gatelang_climb_report_stream(gatelang_climb* climb, gatelang_stream* stream, const gatelang_bill* bill,
                                  gatelang_error** error) {
  return call_returning_bool(
      error, [&] { get_payload(climb).climb.report_stream(get_answer_stream(stream), convert_bill(bill)); });
}

int64_t gatelang_climb_get_retry_delay_ms(const gatelang_climb* climb, gatelang_error** error) {
  return catch_exceptions(
      error, [&] { return get_payload(climb).climb.get_retry_delay().value_or(std::chrono::milliseconds()).count(); });
}

gatelang_view gatelang_climb_get_stop(const gatelang_climb* climb) {
  return make_c_view(climb != nullptr ? name(climb->payload.climb.receipt().stop) : "");
}

gatelang_result* gatelang_climb_result(gatelang_climb* climb, gatelang_error** error) {
  return make_handle<gatelang_result>(error, [&] { return get_payload(climb).climb.take_result(); });
}

gatelang_text* gatelang_climb_receipt(const gatelang_climb* climb, gatelang_error** error) {
  return make_handle<gatelang_text>(error, [&] { return get_payload(climb).climb.receipt().json(); });
}
