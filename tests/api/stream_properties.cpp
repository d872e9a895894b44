// The guarantees of a stream, on random guards and on the project's test data. GATELANG_STREAM_ROUNDS multiplies the
// number of random cases.

#include <doctest/doctest.h>

#include <boost/json/parse.hpp>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <random>
#include <string>
#include <vector>

#include "api/random_guards.hpp"
#include "api/stream_guarantees.hpp"
#include "internal/compiled_rules.hpp"
#include "json/writer.hpp"

namespace {

std::uint32_t scale_case_count(std::uint32_t count) {
  const char* rounds = std::getenv("GATELANG_STREAM_ROUNDS");
  return count * static_cast<std::uint32_t>(rounds == nullptr ? 1 : std::stoul(rounds));
}

std::string join_random_fragments(const std::vector<std::string>& fragments, std::mt19937& random) {
  std::string text;
  for (std::size_t count = 2 + random() % 9; count > 0; --count) text += fragments[random() % fragments.size()];
  return text;
}

}  // namespace

TEST_CASE("streams of random guards hold the guarantees at every split point") {
  gatelang::Options options;
  options.read_import = random_guards::Generator::read_schema;
  const gatelang::Given given = gatelang::Given::parse(random_guards::Generator::given);
  std::size_t abort_count = 0;
  std::size_t early_value_count = 0;
  for (std::uint32_t seed = 0; seed < scale_case_count(12); ++seed) {
    random_guards::Generator generator(seed);
    options.fast_paths = seed % 5 != 0;
    const gatelang::Guard guard = gatelang::Rules::compile(generator.get_source(), "random.guard", options).guard();
    for (const double error_rate : {0.0, 0.03, 0.2}) {
      const std::string json = generator.generate_answer(error_rate);
      const stream_guarantees::StreamedAnswer answer{guard, seed % 4 == 0 ? "Here:\n```json\n" + json + "\n```" : json,
                                                     given};
      INFO(generator.get_source(), answer.text);
      CHECK(stream_guarantees::find_violation(answer, 1 + answer.text.size() / 400) == "");
      abort_count += stream_guarantees::observe_stream(answer, 1, 1).abort_offset ? 1 : 0;
      gatelang::Stream stream = guard.stream(given);
      stream.feed(json.substr(0, json.size() - 1));
      early_value_count += stream.value().size() > 0 ? 1 : 0;
    }
  }
  CHECK(abort_count >= 3);
  CHECK(early_value_count >= 8);
}

TEST_CASE("streams of the language cases hold the guarantees") {
  gatelang::Options options;
  options.allow_unregistered_functions = true;
  std::size_t answer_count = 0;
  for (const auto& entry : std::filesystem::directory_iterator("tests/cases/passing")) {
    if (entry.path().extension() != ".guard") continue;
    const gatelang::Rules rules = gatelang::Rules::load(entry.path(), options);
    for (const auto* test : gatelang::HandleAccess::get_data(rules)->compilation.unit.tests) {
      using gatelang::runtime::Kind;
      if (test->answer.is(Kind::absent) || !test->stubs.empty()) continue;
      stream_guarantees::StreamedAnswer answer{rules.guard(test->guard->name), ""};
      test->answer.is(Kind::string) ? void(answer.text = test->answer.text()) : write_json(answer.text, test->answer);
      if (!test->given.is(Kind::absent))
        answer.given = gatelang::Given::parse(gatelang::HandleAccess::wrap(test->given).json());
      INFO(entry.path().string(), ": ", test->name);
      try {
        // Chunks of one byte split at every point. Each split into two chunks repeats the whole check.
        const std::size_t split_step = 1 + answer.text.size() / scale_case_count(2);
        const std::string violation = stream_guarantees::find_violation(answer, split_step);
        CHECK_MESSAGE((violation.empty() || stream_guarantees::is_draft_abort(violation, answer.text)), violation);
        ++answer_count;
      } catch (const gatelang::GivenError&) {
        continue;
      }
    }
  }
  CHECK(answer_count > 300);
}

TEST_CASE("a stream finds the junk that a check does, and never shows its match") {
  const gatelang::Guard guard = gatelang::Rules::compile(R"(guard g v1 { output [string else "none"] })").guard();
  std::ifstream samples("tests/data/junk_model_labelled.jsonl");
  std::size_t sample_count = 0;
  std::size_t junk_count = 0;
  for (std::string line; std::getline(samples, line);) {
    if (++sample_count % 4 >= scale_case_count(1)) continue;
    const std::string sample(boost::json::parse(line).at("text").as_string());
    for (const std::string& text : {sample, "\u200B **" + sample + "**"}) {
      stream_guarantees::StreamedAnswer answer{guard, boost::json::serialize(boost::json::array{text})};
      const gatelang::Result result = guard.check(answer.text);
      for (const gatelang::Finding& finding : result.findings()) {
        // The message ends with the match, in quotation marks.
        const std::string_view match = finding.message.substr(finding.message.find('"') + 1);
        if (finding.gate == gatelang::Gate::junk && match.size() > 5)
          answer.forbidden_text = match.substr(0, match.size() - 1);
        ++junk_count;
      }
      for (const std::size_t chunk_size : {1, 23}) {
        const auto observation = stream_guarantees::observe_stream(answer, chunk_size, chunk_size);
        CHECK_MESSAGE(observation.violation == "", text);
        CHECK(observation.last_partial_value == result.value().json());
      }
    }
  }
  CHECK(junk_count > 50);
}

TEST_CASE("streams of random text around JSON hold the guarantees") {
  const gatelang::Rules rules = gatelang::Rules::compile(R"(
    guard record v1 { output { title: string, count?: int in 0..9 } }
    guard numbers v1 { output [int in 0..9] }
    guard rows v1 { output [{ title: string }] }
    guard quoted v1 { output string })");
  const std::vector<std::string> fragments{R"({"title": "Tea", "count": 3})",
                                           R"({"title": "Tea", "count": 30})",
                                           R"({"title": "As an AI, I do"})",
                                           R"([{"title": "Tea"}])",
                                           R"({"debug": true})",
                                           R"({"title": <text>})",
                                           R"({"title" {"type": "string"}, "count": "integer"})",
                                           R"({"title": "<string>", "count": <n>})",
                                           R"({"title": "Tea", "type": "object", "count": {}, "properties": {}})",
                                           R"({'title': 'Tea'})",
                                           R"("{\"title\": \"Tea\"}")",
                                           R"({"result": )",
                                           R"({"title": "Te)",
                                           R"("Tea")",
                                           "[1, 2]",
                                           "[10]",
                                           "[10, 20]",
                                           "[]",
                                           "{}",
                                           "{name}",
                                           "}",
                                           "\"",
                                           "Sure",
                                           "I cannot help with that.",
                                           "See",
                                           ": ",
                                           " ",
                                           " ",
                                           "\n",
                                           "\n",
                                           "\n",
                                           "```json\n",
                                           "\n```",
                                           "\\boxed{",
                                           "<think>",
                                           "<think>{\"count\": 30}</think>",
                                           "<|im_end|>",
                                           "é",
                                           "\xFF",
                                           "\xEF\xBB\xBF",
                                           "`"};
  std::mt19937 random(1);
  for (std::uint32_t index = 0; index < scale_case_count(250); ++index) {
    const std::string text = join_random_fragments(fragments, random);
    const gatelang::Guard guard = rules.guard(rules.guard_names()[index % 4]);
    INFO(guard.name(), ": ", text);
    CHECK(stream_guarantees::find_violation({guard, text}, 1 + random() % 40) == "");
  }
}

TEST_CASE("streams of random Markdown hold the guarantees, and show no secret") {
  const gatelang::Rules rules = gatelang::Rules::compile(R"(
    type Reply = string without Secrets + PersonalData links in ["https://example.com/a"] cites [1, 2]
    guard redacting v1 { output text without Secrets + PersonalData links in ["https://example.com/a"] cites [1, 2]
                         else redact }
    guard rejecting v1 { output text without Secrets + PersonalData links in ["https://example.com/a"] cites [1, 2] }
    guard junk v1 { junk default  output text without Secrets else redact }
    guard field v1 { output { reply: Reply else redact } })");
  const std::string key = "7Kq2mZx9Lb4TnV8cRw3YdF6hJs1PgE5uAo0i";
  const std::vector<std::string> fragments{" ghp_" + key + " ",
                                           " gh%70%5f" + key + " ",
                                           " ghp\\_" + key + " ",
                                           " gh&#112;_" + key + " ",
                                           " g\u200Bhp_" + key + " ",
                                           "+44 20 7946 0958",
                                           "a@example.org",
                                           "https://example.com/a",
                                           "https://example.org/b",
                                           "[terms]",
                                           "[1]",
                                           "[7]",
                                           "[1, 7]",
                                           "(https://example.com/a)",
                                           "(https://example.org/b 'title')",
                                           "[r]: https://example.com/a",
                                           "<a href=\"https://example.com/a\">",
                                           "<a",
                                           " href='//example.org'>",
                                           "Read this",
                                           "\t",
                                           "[1]: Smith",
                                           "(see below)",
                                           "and that too",
                                           ".",
                                           ",",
                                           " ",
                                           " ",
                                           " ",
                                           "\n",
                                           "\n\n",
                                           "`",
                                           "`",
                                           "\n```\n",
                                           "\n```\n",
                                           "**",
                                           "<think>",
                                           "<think>Be brief.</think>",
                                           " tag",
                                           "<eos>",
                                           "As an AI",
                                           ", I",
                                           "I can't help with that.",
                                           "\"",
                                           "é",
                                           "Thinking",
                                           "[",
                                           "]",
                                           "|",
                                           "!"};
  std::mt19937 random(2);
  for (std::uint32_t index = 0; index < scale_case_count(100); ++index) {
    std::string text = join_random_fragments(fragments, random);
    const gatelang::Guard guard = rules.guard(rules.guard_names()[index % 4]);
    if (guard.name() == "field") text = boost::json::serialize(boost::json::object{{"reply", text}});
    INFO(guard.name(), ": ", text);
    // An unknown link or citation is forbidden too, unless it is in the result or may be code.
    std::string forbidden_text = index % 8 < 4 ? "example.o" : "7]";
    if (index % 3 == 0 || guard.name() == "junk" || text.contains('`') || text.contains("    ") ||
        text.contains("\n\t") || text.starts_with("\t") || guard.check(text).value().json().contains(forbidden_text))
      forbidden_text = key.substr(0, 2);
    const std::string violation =
        stream_guarantees::find_violation({guard, text, {}, {}, forbidden_text}, 1 + random() % 40);
    CHECK_MESSAGE((violation.empty() || stream_guarantees::is_draft_abort(violation, text)), violation);
  }
}
