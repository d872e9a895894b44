// The product, through its public C++ interface.

#include "gatelang/gatelang.hpp"
#include "job.hpp"

namespace bench {
namespace {

struct Answer {
  gatelang::Guard guard;
  std::string_view text;
  /// Parsed, but not typed or indexed.
  gatelang::Given given;
};

std::vector<Answer> load_answers(const Input& input) {
  const gatelang::Rules rules = gatelang::Rules::load(input.rules_path);
  std::vector<Answer> answers;
  for (const Line& line : input.lines) {
    const gatelang::Given given = line.given.empty() ? gatelang::Given() : gatelang::Given::parse(line.given);
    answers.push_back({rules.guard(line.guard), line.content, given});
  }
  return answers;
}

template <class Check>
Job make_checking_job(const std::vector<Answer>& answers, Check check) {
  return {make_pass(answers, [check](const Answer& answer) { return check(answer).value().size(); }),
          [answers, check](std::size_t line) { return check(answers[line]).json(); }};
}

constexpr auto check_text = [](const Answer& answer) { return answer.guard.check(answer.text, answer.given); };

Job make_check_job(const Input& input) { return make_checking_job(load_answers(input), check_text); }

Job make_prepared_job(const Input& input) {
  std::vector<Answer> answers = load_answers(input);
  for (Answer& answer : answers) answer.given = answer.guard.prepare(answer.given);
  return make_checking_job(answers, check_text);
}

Job make_response_job(const Input& input) {
  return make_checking_job(load_answers(input),
                           [](const Answer& answer) { return answer.guard.check_response(answer.text, answer.given); });
}

/// Also writes out every finding with its message.
Job make_report_job(const Input& input) {
  Job job = make_check_job(input);
  job.pass = make_pass(load_answers(input), [](const Answer& answer) { return check_text(answer).json().size(); });
  return job;
}

/// The first step answers with half of the text, is asked again, and fails; the second answers with all of it.
Job make_ladder_job(const Input& input) {
  const std::vector<Answer> answers = load_answers(input);
  const gatelang::Plan plan = gatelang::Plan::parse(R"({"steps": [
    {"tier": "cheap", "model": "small", "price": {"input": 0.15, "output": 0.6}},
    {"tier": "strong", "model": "large", "price": {"input": 3, "output": 15}}]})");
  return make_checking_job(
      answers, [ladder = gatelang::Ladder(answers.front().guard, {.plan = plan})](const Answer& answer) {
        gatelang::Climb climb = ladder.climb(answer.given);
        while (const auto call = climb.next(0)) {
          const std::size_t length = call->tier == "cheap" ? answer.text.size() / 2 : answer.text.size();
          climb.answer(answer.text.substr(0, length), {.usage = gatelang::Usage{900, 300}});
        }
        return climb.take_result();
      });
}

Job make_load_job(const Input& input) {
  Job job = make_check_job(input);
  job.pass =
      make_pass(input.lines, [&](const Line&) { return gatelang::Rules::load(input.rules_path).guard().version(); });
  return job;
}

const JobRegistration guard_jobs{{"check", make_check_job},       {"prepared", make_prepared_job},
                                 {"response", make_response_job}, {"report", make_report_job},
                                 {"ladder", make_ladder_job},     {"load", make_load_job}};

}  // namespace
}  // namespace bench
