// Ladders and their accounts. Money is passed as a decimal string, and a receipt as JSON.

#include <nanobind/stl/array.h>

#include <array>

#include "bindings.hpp"
#include "gatelang/ladder.hpp"
#include "internal/counters.hpp"
#include "streams.hpp"

namespace gatelang::python {
namespace {

class PythonClimb {
 public:
  PythonClimb(nb::object guard, Climb climb)
      : guard_(std::move(guard)), climb_(std::make_unique<Climb>(std::move(climb))) {}
  PythonClimb(PythonClimb&&) = default;

  ~PythonClimb() {
    const nb::error_scope pending;
    try {
      if (climb_) climb_->abandon();
    } catch (const Interruption&) {
      // Leak the climb: `~Climb` would call the host function again, and a second Interruption would terminate.
      std::ignore = climb_.release();
    } catch (const std::exception&) {
      // `~Climb` retries, and ignores these exceptions.
    }
  }

  Climb* operator->() const { return climb_.get(); }
  nb::object take_result() { return nb::cast<const PythonGuard&>(guard_).wrap_result(climb_->take_result()); }
  nb::object start_stream(std::string tool, bool starts_in_reasoning) {
    const StreamOptions options{.starts_in_reasoning = starts_in_reasoning, .tool = std::move(tool)};
    return stream_to_python(climb_->stream(options), guard_, Py_None);
  }

 private:
  /// Abandoning a climb may call the guard's host functions, so the guard is destroyed after the climb.
  nb::object guard_;
  std::unique_ptr<Climb> climb_;
};

Money parse_money(std::string_view text) {
  return translate_exceptions([&] { return Money::nearest(text); });
}

void make_bill(Bill* bill, std::optional<std::array<std::uint64_t, 4>> usage, const std::optional<std::string>& cost) {
  new (bill) Bill{usage ? std::optional(Usage{(*usage)[0], (*usage)[1], (*usage)[2], (*usage)[3]}) : std::nullopt,
                  cost ? std::optional(parse_money(*cost)) : std::nullopt};
}

void make_ladder(Ladder* ladder, const PythonGuard& guard, const std::optional<std::string>& plan,
                 const Account& account, const Counters& counters) {
  LadderOptions options{{}, account, counters};
  if (plan) options.plan = translate_exceptions([&] { return Plan::parse(*plan); });
  new (ladder) Ladder(guard.guard, std::move(options));
}

nb::object get_next_call(PythonClimb& climb, std::int64_t now) {
  const std::optional<ModelCall> call = climb->next(now);
  if (!call) return nb::none();
  return make_record("Call", call->tier, call->model, call->attempt, name(call->reason), call->correction);
}

std::string report_answer(PythonClimb& climb, nb::handle answer, const Bill& bill) {
  const TextArgument text(answer, "the answer");
  return run_without_gil_if_large(text.size(), [&] { return climb->answer(text.view(), bill).json(); });
}

std::string report_response(PythonClimb& climb, nb::handle response, const Bill& bill, std::string_view tool) {
  const TextArgument json = to_response_json(response);
  return run_without_gil_if_large(json.size(), [&] { return climb->respond(json.view(), bill, tool).json(); });
}

std::string report_stream(PythonClimb& climb, nb::handle stream, const Bill& bill) {
  std::string result_json;
  finish_python_stream(stream, [&](Stream& native) { result_json = climb->report_stream(native, bill).json(); });
  return result_json;
}

std::string report_failure(PythonClimb& climb, int status, nb::handle detail, const Bill& bill,
                           std::string_view retry_after) {
  return climb->fail(status, TextArgument(detail, "the detail").view(), bill, retry_after).json();
}

std::optional<std::string> report_sdk_exception(PythonClimb& climb, std::string_view description) {
  const Result* result = climb->report_exception(description);
  return result != nullptr ? std::optional(result->json()) : std::nullopt;
}

std::optional<std::int64_t> get_retry_delay_ms(PythonClimb& climb) {
  return climb->get_retry_delay().transform([](std::chrono::milliseconds delay) { return delay.count(); });
}

void bind_accounts(nb::module_& module) {
  nb::class_<Bill>(module, "Bill").def("__init__", make_bill, "usage"_a.none(), "cost"_a.none());
  nb::class_<Account>(module, "Account")
      .def(nb::init())
      .def_static("restore", &Account::restore)
      .def("json", &Account::json)
      .def("spent", [](const Account& account, std::int64_t now) { return account.spent(now).text(); })
      .def("add",
           [](Account& account, std::string_view amount, std::int64_t now) { account.add(parse_money(amount), now); });
  nb::class_<Counters>(module, "Counters")
      .def(nb::init())
      .def("record", [](Counters& counters, nb::handle result, std::string_view tier, std::string_view model,
                        const Bill& bill) { counters.record(get_native_result(result), tier, model, bill); })
      .def("merge_json", &Counters::merge_json)
      .def("json", &Counters::json)
      .def("prometheus", &Counters::prometheus);
}

}  // namespace

void bind_ladders(nb::module_& module) {
  bind_accounts(module);
  nb::class_<PythonClimb>(module, "Climb")
      .def("next", get_next_call)
      .def("answer", report_answer, "text"_a.none(), "bill"_a)
      .def("respond", report_response, "response"_a.none(), "bill"_a, "tool"_a)
      .def("stream", &PythonClimb::start_stream)
      .def("report_stream", report_stream)
      .def("fail", report_failure)
      .def("report_exception", report_sdk_exception)
      .def("get_retry_delay_ms", get_retry_delay_ms)
      .def("abandon", [](PythonClimb& climb, const Bill& bill) { climb->abandon(bill); })
      .def("take_result", [](PythonClimb& climb) { return climb.take_result(); })
      .def("receipt", [](PythonClimb& climb) { return json_to_python(climb->receipt().json()); });
  nb::class_<Ladder>(module, "Ladder")
      .def("__init__", make_ladder, "guard"_a, "plan"_a.none(), "account"_a, "counters"_a)
      .def("plan", [](const Ladder& ladder) { return json_to_python(ladder.plan().json()); })
      .def(
          "climb",
          [](const Ladder& ladder, nb::object guard, nb::handle given) {
            const Given data = to_given(given, nb::cast<const PythonGuard&>(guard).given_shapes);
            return PythonClimb(std::move(guard), ladder.climb(data));
          },
          "guard"_a, "given"_a.none());
}

}  // namespace gatelang::python
