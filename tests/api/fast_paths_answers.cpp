// Differential test of the paths before the bytecode: the scan of a whole answer, the reader and salvage.

#include <doctest/doctest.h>

#include <map>
#include <string>

#include "gatelang/gatelang.hpp"

TEST_CASE("junk, wrapped and damaged answers give the same results with fast paths off") {
  constexpr const char* source = R"(
    junk Own { shout: /LOUD\d/ }
    guard notes v1 { junk default + Own  output { title: string, notes: [string], size?: int } })";
  gatelang::Options options;
  const gatelang::Guard fast = gatelang::Rules::compile(source, "notes.guard", options).guard();
  options.fast_paths = false;
  const gatelang::Guard reference = gatelang::Rules::compile(source, "notes.guard", options).guard();
  std::map<gatelang::Gate, int> gate_counts;
  const auto compare = [&](const std::string& answer) {
    const gatelang::Result result = fast.check(answer);
    REQUIRE_MESSAGE(result.json() == reference.check(answer).json(), answer);
    ++gate_counts[result.gate()];
  };
  const auto make_answer = [](const std::string& note, std::size_t title_size) {
    const std::string title =
        std::string(
            "Rinse the kettle, dry its lid, oil both hinges and leave it on a shelf by the café window until the "
            "smell has gone, which takes about two days in a cold kitchen or one in June")
            .substr(0, title_size);
    // The white space makes an answer with a long title exceed `IndexedAnswer::min_indexed_size`.
    const std::string padding(title_size < 100 ? 0 : 384, ' ');
    return "{" + padding + R"("title": ")" + title + R"(", "notes": ["Dry it", ")" + note + R"("], "size": 12})";
  };

  std::string loop;
  for (int count = 0; count < 8; ++count) loop += "A good pot";
  for (const std::string note :
       {"A brass lantern", "Wait until the glue has set", "Wait, I need to re-read the prompt.",
        "So I can’t help with that request.", "So I can't help but smile", "A lantern<|im_end|>",
        R"(A lantern\u003c|im_end|>)", R"(A lantern\", \"price\": 3)", R"(A lantern\b)", "A lantern}]", "It is LOUD1",
        "It is LOUD", "**I cannot assist with this.**", " , and", "抱歉，我无法提供", "真鍮のランタン",
        "A \xEF\xBF\xBD lantern", "A \xE2\x80 lantern", loop.c_str()}) {
    for (const std::size_t title_size : {5, 100, 113, 126, 139, 152, 170}) compare(make_answer(note, title_size));
  }
  for (const std::size_t title_size : {5, 170}) {
    const std::string answer = make_answer(R"(A \u00e9\n lantern)", title_size);
    for (std::size_t size = 0; size < answer.size(); ++size) compare(answer.substr(0, size));
    for (const char* before : {"", " ", "\xEF\xBB\xBF", "```json\n", "I found:\n",
                               "true: ", "I cannot assist with this.\n", "<think>{}</think>", "[1] ", "é \xFF "}) {
      for (const char* after : {"", "\n", "\n```", "\n\nIs that all?", "}", "\n{\"title\": \"Other\"}", " \xC3"})
        compare(before + answer + after);
    }
  }
  for (const auto gate : {gatelang::Gate::none, gatelang::Gate::parse, gatelang::Gate::junk})
    CHECK(gate_counts[gate] > 50);
}
