// A machine outlives the programs that it runs.

#include <doctest/doctest.h>

#include <memory>

#include "compile/compile.hpp"
#include "vm/machine.hpp"

TEST_CASE("a run retains no pointer into the failure of an earlier program") {
  namespace lang = gatelang::lang;
  namespace runtime = gatelang::runtime;
  const lang::CompileOptions options{};
  runtime::Machine machine;
  runtime::Arena arena;
  runtime::CheckResult result;
  const auto run_validator = [&](const char* schema) {
    auto compilation = std::make_unique<lang::Compilation>();
    lang::compile_validator("schema.json", schema, options, *compilation);
    REQUIRE(compilation->guards.size() == 1);
    machine.environment = {
        .program = &compilation->program, .arena = &arena, .limits = &options.limits, .result = &result};
    const runtime::Value answer = runtime::Value::integer(3);
    machine.run(compilation->guards.front().check_procedure, {&answer, 1});
    return compilation;
  };

  auto failing = run_validator(R"({"multipleOf": 5})");
  REQUIRE(machine.get_failure().code == "multipleOf");
  failing.reset();
  const auto passing = run_validator(R"({"multipleOf": 3})");
  CHECK(machine.get_failure().code.empty());
  CHECK(machine.get_failure().file.empty());
  CHECK(machine.get_failure().was.is(runtime::Kind::absent));
}
