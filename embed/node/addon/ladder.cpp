// Ladders, climbs, accounts and counters.

#include "gatelang/ladder.hpp"

#include "options.hpp"
#include "streams.hpp"

namespace gatelang::node {
namespace {

napi_value make_account(NapiEnv js, const Arguments& args) {
  return js.make_handle(js.is_undefined(args[0]) ? Account() : Account::restore(js.get_string(args[0])));
}

napi_value get_spent(NapiEnv js, const Arguments& args) {
  return js.make_string(js.get_handle_payload<Account>(args[0]).spent(js.get_int64(args[1])).text());
}

napi_value add_spend(NapiEnv js, const Arguments& args) {
  js.get_handle_payload<Account>(args[0]).add(Money::nearest(js.get_string(args[1])), js.get_int64(args[2]));
  return nullptr;
}

template <class Handle>
napi_value get_json(NapiEnv js, const Arguments& args) {
  return js.make_string(js.get_handle_payload<Handle>(args[0]).json());
}

napi_value make_counters(NapiEnv js, const Arguments&) { return js.make_handle(Counters()); }
napi_value get_prometheus(NapiEnv js, const Arguments& args) {
  return js.make_string(js.get_handle_payload<Counters>(args[0]).prometheus());
}

napi_value merge_counters(NapiEnv js, const Arguments& args) {
  js.get_handle_payload<Counters>(args[0]).merge_json(js.get_string(args[1]));
  return nullptr;
}

napi_value make_ladder(NapiEnv js, const Arguments& args) {
  LadderOptions options{.account = js.get_handle_payload<Account>(args[2]),
                        .counters = js.get_handle_payload<Counters>(args[3])};
  if (!js.is_undefined(args[1])) options.plan = Plan::parse(js.get_string(args[1]));
  return js.make_handle(Ladder(js.get_handle_payload<Guard>(args[0]), std::move(options)));
}

napi_value get_plan_json(NapiEnv js, const Arguments& args) {
  return js.make_string(js.get_handle_payload<Ladder>(args[0]).plan().json());
}

napi_value start_climb(NapiEnv js, const Arguments& args) {
  const Given given = read_given(js, args[1]);
  return js.make_handle(std::make_shared<Climb>(js.get_handle_payload<Ladder>(args[0]).climb(given)),
                        4096 + 2 * estimate_given_bytes(given));
}

Climb& get_climb(NapiEnv js, const Arguments& args) { return *js.get_handle_payload<std::shared_ptr<Climb>>(args[0]); }

napi_value get_next_call(NapiEnv js, const Arguments& args) {
  const std::optional<ModelCall> call = get_climb(js, args).next(js.get_int64(args[1]));
  return js.make_string(call ? call->json() : "null");
}

// The report functions take the climb and the bill, followed by their specific arguments.

napi_value report_answer(NapiEnv js, const Arguments& args) {
  return js.make_result(get_climb(js, args).answer(js.get_string(args[2]), read_bill(js, args[1])));
}

napi_value report_response(NapiEnv js, const Arguments& args) {
  return js.make_result(
      get_climb(js, args).respond(js.get_string(args[2]), read_bill(js, args[1]), js.get_string(args[3])));
}

napi_value report_failure(NapiEnv js, const Arguments& args) {
  return js.make_result(get_climb(js, args).fail(static_cast<int>(js.get_int64(args[2])), js.get_string(args[3]),
                                                 read_bill(js, args[1]), js.get_string(args[4])));
}

napi_value report_sdk_exception(NapiEnv js, const Arguments& args) {
  const Result* result = get_climb(js, args).report_exception(js.get_string(args[2]), read_bill(js, args[1]));
  return result != nullptr ? js.make_result(*result) : nullptr;
}

napi_value start_climb_stream(NapiEnv js, const Arguments& args) {
  return OpenStream::make_handle(js, get_climb(js, args).stream(read_stream_options(js, args[1])), Given());
}

/// Returns a tape of the stream's last changes and the result.
napi_value report_streamed_call(NapiEnv js, const Arguments& args) {
  OpenStream& open_stream = OpenStream::from_handle(js, args[2]);
  const Result* result = open_stream.access([&](OpenStream::Variant& stream) {
    return &get_climb(js, args).report_stream(std::get<Stream>(stream), read_bill(js, args[1]));
  });
  return open_stream.close(js, [&](Tape& tape) { tape.put_named_result(*result); });
}

napi_value abandon_climb(NapiEnv js, const Arguments& args) {
  get_climb(js, args).abandon(read_bill(js, args[1]));
  return nullptr;
}

napi_value get_retry_delay_ms(NapiEnv js, const Arguments& args) {
  const std::optional<std::chrono::milliseconds> delay = get_climb(js, args).get_retry_delay();
  return delay ? js.make_number(static_cast<double>(delay->count())) : nullptr;
}

napi_value get_climb_result(NapiEnv js, const Arguments& args) { return js.make_result(get_climb(js, args).result()); }
napi_value get_receipt_json(NapiEnv js, const Arguments& args) {
  return js.make_string(get_climb(js, args).receipt().json());
}

constexpr ExportedFunction ladder_table[] = {
    {"makeAccount", make_account},
    {"getSpent", get_spent},
    {"addSpend", add_spend},
    {"getAccountJson", get_json<Account>},
    {"makeCounters", make_counters},
    {"getCountersJson", get_json<Counters>},
    {"getPrometheus", get_prometheus},
    {"mergeCounters", merge_counters},
    {"makeLadder", make_ladder},
    {"getPlanJson", get_plan_json},
    {"startClimb", start_climb},
    {"getNextCall", get_next_call},
    {"reportAnswer", report_answer},
    {"reportResponse", report_response},
    {"reportFailure", report_failure},
    {"startClimbStream", start_climb_stream},
    {"reportStream", report_streamed_call},
    {"abandonClimb", abandon_climb},
    {"getClimbResult", get_climb_result},
    {"getReceiptJson", get_receipt_json},
    {"reportException", report_sdk_exception},
    {"getRetryDelayMs", get_retry_delay_ms},
};

}  // namespace

std::span<const ExportedFunction> get_ladder_exports() { return ladder_table; }

}  // namespace gatelang::node
