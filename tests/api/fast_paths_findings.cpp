// Differential tests of the work that only a finding causes: its path, the result's size, and the search for junk.

#include <doctest/doctest.h>
#include <fmt/format.h>

#include <cstddef>
#include <string>

#include "gatelang/gatelang.hpp"
#include "internal/handles.hpp"

namespace {

/// One guard, compiled with fast paths and without them.
class GuardPair {
 public:
  explicit GuardPair(const std::string& source, gatelang::Options options = {})
      : fast_(compile_guard(source, options, true)), reference_(compile_guard(source, options, false)) {}

  gatelang::Result check_both(const std::string& answer) const {
    gatelang::Result result = fast_.check(answer);
    REQUIRE_MESSAGE(result.json() == reference_.check(answer).json(), answer);
    return result;
  }

 private:
  static gatelang::Guard compile_guard(const std::string& source, gatelang::Options options, bool fast_paths) {
    options.fast_paths = fast_paths;
    return gatelang::Rules::compile(source, "findings.guard", options).guard();
  }

  gatelang::Guard fast_;
  gatelang::Guard reference_;
};

std::string get_first_field(const gatelang::Result& result) {
  return std::string(gatelang::HandleAccess::get_data(result)->check_result.findings.front().field);
}

}  // namespace

TEST_CASE("a path has the same spelling with fast paths off, for any key") {
  const GuardPair guards("guard g v1 { output { rows: [{ id: int }] } }");
  const auto get_path = [&](const std::string& key) {
    const gatelang::Result result = guards.check_both(fmt::format(R"({{"rows": [{{"id": 1, "{}": 2}}]}})", key));
    REQUIRE(result.findings().size() == 1);
    CHECK(get_first_field(result) == "$.rows[].*");
    return std::string(result.findings()[0].path);
  };
  for (std::size_t size = 1; size <= 40; ++size) {
    const std::string key(size, 'Z');
    CHECK(get_path(key) == "$.rows[0]." + key);
    for (const char* suffix : {" ", "/", ":", "@", "[", "^", "`", "{", "é"})
      CHECK(get_path(key + suffix) == fmt::format(R"($.rows[0]["{}{}"])", key, suffix));
  }
  CHECK(get_path("azAZ09_") == "$.rows[0].azAZ09_");
  CHECK(get_path("7up") == R"($.rows[0]["7up"])");
  CHECK(get_path("") == R"($.rows[0][""])");
}

TEST_CASE("a path of any depth is complete, with fast paths on and off") {
  const GuardPair guards("type Node { children?: [Node], size?: int }\nguard g v1 { output Node }");
  std::string answer = R"({"size": true})";
  std::string expected_path = ".size";
  std::string expected_field = ".size";
  for (int depth = 0; depth < 30; ++depth) {
    answer = fmt::format(R"({{"children": [{{}}, {}]}})", answer);
    expected_path.insert(0, ".children[1]");
    expected_field.insert(0, ".children[]");
    const gatelang::Result result = guards.check_both(answer);
    REQUIRE(result.findings().size() == 1);
    CHECK(result.findings()[0].path == "$" + expected_path);
    CHECK(get_first_field(result) == "$" + expected_field);
  }
}

TEST_CASE("repairs exceed the memory limit at the same size with fast paths off") {
  gatelang::Options options;
  options.limits.memory = 200'000;
  options.limits.memory_per_byte = 0;
  const GuardPair guards(
      fmt::format(R"(guard g v1 {{ output {{ notes: [string junk off else "{}"] }} }})", std::string(5'000, 'a')),
      options);
  std::string notes = "0";
  for (int repair_count = 1; repair_count <= 45; ++repair_count, notes += ", 0") {
    // The text of each repair counts twice: in the value and in its finding.
    const auto expected_outcome = repair_count < 20 ? gatelang::Outcome::repaired : gatelang::Outcome::rejected;
    CHECK(guards.check_both(fmt::format(R"({{"notes": [{}]}})", notes)).outcome() == expected_outcome);
  }
}

TEST_CASE("a field with junk has the same finding with fast paths off, and no secret in it") {
  const GuardPair guards("guard g v1 { output { title: string, note?: string, body: string | blank } }");
  const std::string secret = "ghp_" + std::string("a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8");
  const auto check_fields = [&](const std::string& title, const std::string& note, const std::string& body) {
    return guards.check_both(fmt::format(R"({{"title": "{}", "note": "{}", "body": "{}"}})", title, note, body));
  };
  for (const std::string text : {", then rinse", "I cannot assist with this request.", " , and"}) {
    CHECK(check_fields(text, "Dry it", "Oil it").gate() == gatelang::Gate::junk);
    CHECK(check_fields("Dry it", text, "Oil it").gate() == gatelang::Gate::junk);
    CHECK(check_fields("Dry it", "Oil it", text).gate() == gatelang::Gate::junk);
    // The first holds the secret; the second holds only a fragment of a secret that is elsewhere in the answer.
    for (const gatelang::Result& result : {check_fields(text + " " + secret, "Dry it", "Oil it"),
                                           check_fields(text + " " + secret.substr(4, 12), "Dry it", secret)}) {
      CHECK(result.gate() == gatelang::Gate::junk);
      CHECK(!result.json().contains(secret.substr(4, 12)));
    }
  }
  CHECK(check_fields(" ", "Dry it", "Oil it").code() == "blank");
  CHECK(check_fields("Wait until the glue has set", "Dry it", " ").ok());
}
