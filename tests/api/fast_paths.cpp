// Differential test: the bytecode of a random guard passes the verifier, and its results do not depend on fast paths.

#include <doctest/doctest.h>

#include <algorithm>
#include <map>

#include "api/random_guards.hpp"
#include "gatelang/gatelang.hpp"
#include "internal/handles.hpp"
#include "vm/verifier.hpp"

namespace {

/// Returns the result as JSON, or the message of the error in `given`.
std::string describe_check(const gatelang::Guard& guard, std::string_view answer, std::string_view given) {
  try {
    return guard.check(answer, gatelang::Given::parse(given)).json();
  } catch (const gatelang::GivenError& error) {
    return error.what();
  }
}

}  // namespace

TEST_CASE("random guards give the same results with fast paths off") {
  using random_guards::Generator;
  constexpr std::uint32_t guard_count = 200;
  const auto given = gatelang::Given::parse(Generator::given);
  std::map<gatelang::Outcome, std::uint32_t> outcome_counts;
  std::map<gatelang::runtime::Opcode, std::uint32_t> opcode_counts;
  for (std::uint32_t seed = 0; seed < guard_count; ++seed) {
    Generator generator(seed);
    INFO("seed ", seed, ":\n", generator.get_source());
    gatelang::Options options;
    options.read_import = Generator::read_schema;
    const gatelang::Guard fast = gatelang::Rules::compile(generator.get_source(), "random.guard", options).guard();
    options.fast_paths = false;
    const gatelang::Guard reference = gatelang::Rules::compile(generator.get_source(), "random.guard", options).guard();
    for (const gatelang::Guard* guard : {&fast, &reference}) {
      const gatelang::runtime::Program& program = *gatelang::HandleAccess::get_data(*guard)->program;
      REQUIRE(gatelang::runtime::verify_program(program).error_or("valid") == "valid");
      for (const gatelang::runtime::Instruction& instr : program.code) {
        if (guard == &fast) ++opcode_counts[instr.opcode];
        if (guard == &reference && find_optimized_info(instr.opcode) != nullptr) FAIL("the reference is optimised");
      }
    }
    for (int iteration = 0; iteration < 30; ++iteration) {
      const std::string answer = generator.generate_answer(iteration * 0.005);
      INFO(answer);
      const gatelang::Result result = fast.check(answer, given);
      REQUIRE(result.json() == reference.check(answer, given).json());
      // A failure that the checks continue after must still reject the answer.
      const auto rejection_count =
          std::ranges::count(result.findings(), gatelang::Action::rejected, &gatelang::Finding::action);
      REQUIRE((rejection_count > 0) == (result.outcome() == gatelang::Outcome::rejected));
      ++outcome_counts[result.outcome()];
    }
    for (int iteration = 0; iteration < 4; ++iteration) {
      const std::string answer = generator.generate_answer(0);
      const std::string data = generator.generate_given(iteration * 0.04);
      INFO(answer, "\n", data);
      REQUIRE(describe_check(fast, answer, data) == describe_check(reference, answer, data));
    }
  }
  for (const gatelang::runtime::OptimizedOpcodeInfo& info : gatelang::runtime::optimized_opcode_infos) {
    INFO("no random guard has the opcode ", info.name);
    CHECK(opcode_counts[info.opcode] > 0);
  }
  for (const auto outcome : {gatelang::Outcome::accepted, gatelang::Outcome::repaired, gatelang::Outcome::rejected}) {
    CHECK(outcome_counts[outcome] > guard_count);
  }
  CHECK(outcome_counts[gatelang::Outcome::escalated] > 0);
}
