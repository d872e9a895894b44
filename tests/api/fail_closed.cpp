// Seeded property tests of a complete guard. Answers are random mutations of a valid one.

#include <doctest/doctest.h>

#include <algorithm>
#include <random>
#include <string>
#include <vector>

#include "gatelang/gatelang.hpp"

using namespace gatelang;

namespace {

constexpr const char* review_rules = R"(
set Risk { block, review, clear }
given rows: [{ id: string, title: string }]

type Verdict {
  id:     ref rows by id as row
  risk:   Risk else "review"
  score:  number in 0..1 else clamp else 0
  count?: int in 0..9 else drop
  notes:  [string size ..12 else drop] unique else []
  rule noted: risk != "block" || len(notes) > 0 else risk = "review"
  quote = "<${row.title}>"
}

guard review v1 {
  output { verdicts: [Verdict else drop] one per rows by id fill { risk: "review" }, done: bool }
}
)";

constexpr const char* review_given =
    R"({"rows": [{"id": "a", "title": "A"}, {"id": "b", "title": "B"}, {"id": "c", "title": "C"}]})";

class AnswerGenerator {
 public:
  explicit AnswerGenerator(unsigned seed) : random_(seed), mutation_percent_(seed % 4 * 6) {}

  std::string make_answer() {
    std::vector<std::string> ids{"a", "b", "c"};
    if (should_mutate()) std::shuffle(ids.begin(), ids.end(), random_);
    if (should_mutate()) ids.emplace_back(pick_random({"a", "z", "A"}));
    if (should_mutate()) ids.erase(ids.begin());
    std::string verdicts;
    for (const std::string& id : ids) verdicts += (verdicts.empty() ? "" : ", ") + make_value(make_verdict(id));
    return make_object({make_member("verdicts", "[" + verdicts + "]"), make_member("done", "true")});
  }

 private:
  bool should_mutate() { return random_() % 100 < mutation_percent_; }
  const char* pick_random(std::initializer_list<const char*> choices) {
    return choices.begin()[random_() % choices.size()];
  }

  std::string make_value(const std::string& valid_json) {
    if (!should_mutate()) return valid_json;
    return pick_random({"null", "7", "-0.5", "2.5", R"("3")", R"("")", R"("CLEAR")", R"("true")", R"("MODEL")", "[]",
                        R"(["x", "x"])", "{}", R"("As an AI language model, I cannot.")",
                        R"(["far too long a note", "MODEL"])"});
  }

  std::string make_member(const std::string& key, const std::string& valid_json) {
    if (should_mutate() && should_mutate())
      return pick_random({R"("quote": "MODEL")", R"("other": 1)", R"("Score": 0.5)"});
    return '"' + key + "\": " + make_value(valid_json);
  }

  static std::string make_object(std::initializer_list<std::string> members) {
    std::string text;
    for (const std::string& member : members) text += (text.empty() ? "{" : ", ") + member;
    return text + "}";
  }

  std::string make_verdict(const std::string& id) {
    return make_object({make_member("id", '"' + id + '"'),
                        make_member("risk", pick_random({R"("block")", R"("clear")"})), make_member("score", "0.25"),
                        make_member("count", "3"), make_member("notes", R"(["seen {it}"])")});
  }

  std::mt19937 random_;
  unsigned mutation_percent_;
};

/// An independent oracle for the guard's types and rules.
void require_valid_review(Value released) {
  REQUIRE(released.size() == 2);
  released["done"].as_bool();
  std::string ids;
  for (const Value verdict : released["verdicts"].items()) {
    const std::string_view id = verdict["id"].as_string();
    const std::string_view risk = verdict["risk"].as_string();
    ids += id;
    REQUIRE(verdict.size() == (verdict["count"].present() ? 6 : 5));
    REQUIRE((risk == "review" || risk == "clear" || (risk == "block" && verdict["notes"].size() > 0)));
    REQUIRE((verdict["score"].as_double() >= 0 && verdict["score"].as_double() <= 1));
    if (verdict["count"].present()) REQUIRE((verdict["count"].as_int() >= 0 && verdict["count"].as_int() <= 9));
    std::vector<std::string_view> notes;
    for (const Value note : verdict["notes"].items()) {
      REQUIRE((!note.as_string().empty() && note.as_string().size() <= 12 &&
               std::ranges::count(notes, note.as_string()) == 0));
      notes.push_back(note.as_string());
    }
    REQUIRE(verdict["quote"].as_string() == std::string{'<', static_cast<char>(id[0] - 'a' + 'A'), '>'});
  }
  REQUIRE(ids == "abc");
}

/// Appends each path at which the two values differ, except for the computed field.
void find_differences(Value original, Value released, const std::string& path, std::vector<std::string>& paths) {
  if (original.type() == Value::Type::object && released.type() == Value::Type::object) {
    for (const auto& [key, value] : original.members())
      find_differences(value, released[key], path + "." + std::string(key), paths);
    for (const auto& [key, value] : released.members()) {
      if (key != "quote" && !original[key].present()) paths.push_back(path + "." + std::string(key));
    }
  } else if (original.type() == Value::Type::list && released.type() == Value::Type::list &&
             original.size() == released.size()) {
    for (std::size_t index = 0; index < original.size(); ++index)
      find_differences(original[index], released[index], path + "[" + std::to_string(index) + "]", paths);
  } else if (original.present() != released.present() || original.json() != released.json()) {
    paths.push_back(path);
  }
}

/// A finding covers its own path and every path below it. One that shifts elements covers their entire list.
bool covers_path(const Finding& finding, const std::string& path) {
  const bool shifts_elements =
      finding.path.ends_with(']') && (finding.action == Action::dropped || finding.action == Action::filled);
  const std::string_view covered_prefix =
      shifts_elements ? finding.path.substr(0, finding.path.rfind('[')) : finding.path;
  const bool renames_key = finding.code == "key_case" && path.ends_with(finding.was.as_string());
  return finding.action != Action::warned && (path.starts_with(covered_prefix) || renames_key);
}

}  // namespace

TEST_CASE("a released value satisfies its guard, and every change to it has a finding") {
  const Guard guard = Rules::compile(review_rules).guard();
  const Guard passthrough = Rules::compile("guard raw v1 { junk off  output any }").guard();
  const Given given = Given::parse(review_given);
  int outcome_counts[4] = {};
  for (unsigned seed = 0; seed < 3000; ++seed) {
    const std::string text = AnswerGenerator(seed).make_answer();
    const Result result = guard.check(text, given);
    INFO(text, "\n", result.json());
    ++outcome_counts[static_cast<int>(result.outcome())];
    if (!result.ok()) {
      REQUIRE(result.value().type() == Value::Type::null);
      continue;
    }
    require_valid_review(result.value());
    std::vector<std::string> paths;
    find_differences(passthrough.check(text).value(), result.value(), "$", paths);
    REQUIRE((result.outcome() == Outcome::accepted) == paths.empty());
    const std::vector<Finding> findings = result.findings();
    for (const std::string& path : paths) {
      INFO(path);
      REQUIRE(std::ranges::any_of(findings, [&](const Finding& finding) { return covers_path(finding, path); }));
    }
  }
  for (const Outcome outcome : {Outcome::accepted, Outcome::repaired, Outcome::rejected})
    CHECK(outcome_counts[static_cast<int>(outcome)] > 100);
}

TEST_CASE("wrapping never changes a value, and a truncated answer is never ok") {
  const Guard guard = Rules::compile(review_rules).guard();
  const Given given = Given::parse(review_given);
  const std::pair<std::string, std::string> wrappers[] = {{"", ""},
                                                          {"```json\n", "\n```"},
                                                          {"Here it is [1]: ", "\n\nAnything {else}?"},
                                                          {R"(<think>{"done": false}</think>)", "<|im_end|>"}};
  for (unsigned seed = 0; seed < 24; ++seed) {
    const std::string text = AnswerGenerator(seed).make_answer();
    const Result bare = guard.check(text, given);
    for (const auto& wrapper : wrappers) {
      const std::string& prefix = wrapper.first;
      INFO(prefix, text);
      if (bare.ok()) REQUIRE(guard.check(prefix + text + wrapper.second, given).value().json() == bare.value().json());
      for (std::size_t length = 0; length < text.size(); ++length)
        REQUIRE_FALSE(guard.check(prefix + text.substr(0, length), given).ok());
    }
  }
}
