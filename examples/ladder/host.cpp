// Drives the ladder in ticket.guard against scripted models, and shows its accounts. Run it from the project's root.

#include <cstdint>
#include <gatelang/gatelang.hpp>
#include <iostream>
#include <string_view>
#include <vector>

namespace {

/// A scripted model reply. A real host sends its prompt, followed by `call.correction`, to `call.model`.
struct Reply {
  std::string_view text;
  int status = 200;
};

constexpr Reply good{R"({"team": "billing", "refund_cents": 500})"};
constexpr Reply wrong{R"({"team": "shipping", "refund_cents": 500})"};
constexpr Reply overloaded{"overloaded", 503};
constexpr gatelang::Usage usage{.input_tokens = 1000, .output_tokens = 200};
constexpr std::int64_t now_seconds = 1'772'366'400;

void run_scenario(const gatelang::Ladder& ladder, std::string_view title, const std::vector<Reply>& script) {
  gatelang::Climb climb = ladder.climb();
  while (const auto call = climb.next(now_seconds)) {
    const Reply& reply = script.at(call->attempt - 1);
    if (reply.status == 200) {
      climb.answer(reply.text, {.usage = usage});
    } else {
      climb.fail(reply.status, reply.text);
    }
  }

  const gatelang::Receipt& receipt = climb.receipt();
  std::cout << title << '\n';
  for (const gatelang::Attempt& attempt : receipt.attempts) {
    std::cout << "  " << attempt.call.model << ", " << name(attempt.call.reason) << ": "
              << (attempt.code.empty() ? name(attempt.outcome) : attempt.code) << ", cost "
              << attempt.bill.cost.value().text() << '\n';
  }
  std::cout << "  " << name(receipt.stop) << ": " << name(climb.result().outcome()) << ' '
            << climb.result().value().json() << ", spent " << receipt.spent.text() << ", charged "
            << receipt.charged.text() << "\n\n";
}

}  // namespace

int main() {
  const gatelang::Ladder ladder(gatelang::Rules::load("examples/ladder/ticket.guard").guard());
  run_scenario(ladder, "A refused answer costs money, but the user pays only for the one received.",
               {overloaded, wrong, good});
  run_scenario(ladder, "If every step fails, the user pays nothing.", {wrong, wrong, wrong});
  run_scenario(ladder, "Refused answers count toward the budget.", {wrong, wrong, wrong});
  run_scenario(ladder, "A spent budget stops the ladder.", {});
  std::cout << "The account to save: " << ladder.account().json() << '\n';
}
