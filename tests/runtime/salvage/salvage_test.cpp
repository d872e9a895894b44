#include "salvage/salvage.hpp"

#include <doctest/doctest.h>

#include <fstream>
#include <initializer_list>
#include <string>

#include "json/writer.hpp"
#include "memory/budget.hpp"
#include "values/equality.hpp"

using namespace gatelang::runtime;

namespace {

const std::string kettle = R"({"name":"kettle","count":3})";
const std::string draft = R"({"name":"kettle","count":8})";

const Value item_keys[] = {Value::string("name"), Value::string("count"), Value::string("tags")};
const ExpectedShape item_shape{make_kind_mask(Kind::object), 0, item_keys};
const ExpectedShape item_list_shape{make_kind_mask(Kind::list), make_kind_mask(Kind::object), item_keys};
const ExpectedShape number_list_shape{make_kind_mask(Kind::list), number_kinds, {}};
const ExpectedShape number_shape{make_kind_mask(Kind::integer), 0, {}};
const ExpectedShape string_shape{make_kind_mask(Kind::string), 0, {}};

/// `@` is replaced with the answer, and `%` with a different answer.
const std::string wrappers[] = {
    "```json\n@\n```",
    "```\n@\n```",
    "````json5\r\n@\r\n````\r\n",
    "```json @```",
    "`@`",
    "**@**",
    "@\n```",
    "\xEF\xBB\xBF```json\n@\n```",
    "Here's the 12\" model's record:\n@\n\nAnything else?",
    "Résumé \xFF:\n@\n日本語",
    "I filled {name}, {{count}} and ${x}; see [1], [a link](x) and [^2].\n@\nAs in [3][4] :-} :-[ ok",
    "- [ ] open\n- [x] done\nAn empty {} or [] would be wrong, in [0, 5) or [1-9].\n@",
    "It starts with \"{\" or '[' or a bare { sign.\n@\nIt started with \"{\".",
    "The form is {\"name\": <text>, \"count\": ...} or {name: string, count: int}.\n@",
    "{\"type\": \"object\", \"properties\": {\"name\": {\"type\": \"string\"}}}\n@",
    "```python\nprint({'debug': True})\n```\n```json\n@\n```",
    "@\n\n\"name\": what the shop calls it",
    "@\n@",
    "<answer>@</answer>",
    "<think>%</think>@",
    "<THINKING effort=\"high\">\n```json\n%\n```\n</THINKING>\n@",
    "<thinking>%<reflection>no</reflection>\n%\n</thinking><output>@</output>",
    "<seed:think>%</seed:think>@",
    "<think>{\"name\": \"unfinished</think>@",
    "<think>I end with `</think>`.\n%\n</think>@",
    "<think/>\nNo `<think>` block today.\n@",
    "@\n<reasoning>%</reasoning>",
    "Perhaps {\"name\": \"unfinished\n</think>\n@",
    "Perhaps {name: kettle, or not\n</think>\n@",
    "[THINK]%[/THINK]@",
    "◁think▷%◁/think▷@",
    "<|begin_of_thought|>%<|end_of_thought|><|begin_of_solution|>@<|end_of_solution|>",
    "<|START_THINKING|>%<|END_THINKING|><|START_RESPONSE|>@<|END_RESPONSE|>",
    "<|channel>thought\n%<channel|>@",
    ("<|channel|>analysis<|message|>%<|end|><|start|>assistant<|channel|>analysis<|message|>%<|end|>"
     "<|start|>assistant<|channel|>final<|message|>@<|return|>"),
    "analysisWe could say %assistantfinal@",
    "Thinking...\n%\n...done thinking.\n\n@",
    "```thinking\n```json\n%\n```\n```\n@",
    "<s>[INST] go [/INST]\n@</s>",
    "<|start_header_id|>assistant<|end_header_id|>\n\n@<|eot_id|>",
    "@<｜end▁of▁sentence｜>",
    "@<end_of_turn>",
};

struct AnswerCase {
  const ExpectedShape& shape;
  std::string text;
  std::string other;
};

const AnswerCase answers[] = {
    {item_shape, kettle, draft},
    {item_shape, R"({"name":"a </think> ``` \"}\" [1]","count":-1.5,"tags":[{"name":"b","count":1},true]})", draft},
    {item_shape, R"("{\"name\":\"kettle\",\"tags\":[]}")", draft},
    {item_list_shape, "[" + kettle + "," + draft + "]", "[" + draft + "]"},
    {item_list_shape, "[]", "[" + draft + "]"},
    {number_list_shape, "[7]", "[8,9]"},
    {string_shape, R"("see [1] or {}")", R"("low")"},
    {number_shape, "42", "8"},
};

std::string wrap_answer(std::string_view wrapper, const std::string& answer, const std::string& other = draft) {
  std::string text;
  for (const char byte : wrapper) text += byte == '@' ? answer : byte == '%' ? other : std::string(1, byte);
  return text;
}

struct SalvageFixture {
  std::expected<SalvagedJson, SalvageError> salvage_text(std::string_view text,
                                                         const ExpectedShape& shape = item_shape) {
    arena.reset(1024 + 64 * text.size());
    return salvage_json(arena.copy_text(text), shape, reader, arena, JsonReader::default_max_depth);
  }
  /// Returns the value as JSON, or the error code.
  std::string summarize_result(std::string_view text, const ExpectedShape& shape = item_shape) {
    const auto result = salvage_text(text, shape);
    if (!result) return std::string(get_code_name(result.error().code));
    std::string out;
    write_json(out, result->value);
    return out;
  }
  /// One wrapper has a schema, which is returned if there is no candidate.
  bool finds_no_answer(std::string_view text, const ExpectedShape& shape) {
    const auto result = salvage_text(text, shape);
    return !result || result->value.find("properties").is(Kind::object);
  }
  void check_results(const std::string& expected, const ExpectedShape& shape,
                     std::initializer_list<std::string> texts) {
    for (const std::string& text : texts) {
      CAPTURE(text);
      CHECK(summarize_result(wrap_answer(text, kettle), shape) == expected);
    }
  }

  Arena arena;
  JsonReader reader;
};

}  // namespace

TEST_CASE_FIXTURE(SalvageFixture, "the saved cases") {
  std::ifstream file("tests/data/salvage.jsonl");
  REQUIRE(file);
  for (std::string line; std::getline(file, line);) {
    Arena case_arena;
    const Value saved = reader.read(case_arena.copy_text(line), case_arena)->value;
    const std::string id(saved.find("id").text());
    const Value expected = saved.find("expect");
    CAPTURE(id);
    if (id.starts_with("schema") || id.starts_with("coerce")) {
      CHECK(salvage_text(saved.find("content").text()).value().value.is(Kind::object));
      continue;
    }
    const auto result = salvage_text(saved.find("content").text());
    Budget budget;
    const Value value = result ? result->value : Value();
    CHECK((result ? "" : get_code_name(result.error().code)) == expected.find("code").text());
    CHECK(value.kind() == expected.find("value").kind());
    // The saved value lacks the unknown keys that a guard drops.
    for (const Value key : item_keys) {
      CHECK(equal(value.find(key.text()), expected.find("value").find(key.text()), budget));
    }
  }
}

TEST_CASE_FIXTURE(SalvageFixture, "the manual's examples") {
  std::ifstream manual("docs/answers.md");
  std::string row;
  while (std::getline(manual, row) && row != "| text | result |") continue;
  REQUIRE(std::getline(manual, row));
  while (std::getline(manual, row) && !row.empty()) {
    const std::size_t separator = row.find("` | `");
    CHECK(row == row.substr(0, separator) + "` | `" + summarize_result(row.substr(3, separator - 3)) + "` |");
  }
}

TEST_CASE_FIXTURE(SalvageFixture, "wrapping never changes the value") {
  for (const AnswerCase& answer : answers) {
    for (const std::string& wrapper : wrappers) {
      const std::string text = wrap_answer(wrapper, answer.text, answer.other);
      CAPTURE(text);
      CHECK(summarize_result(text, answer.shape) == answer.text);
    }
  }
}

TEST_CASE_FIXTURE(SalvageFixture, "an answer truncated at any byte is never extracted") {
  for (const AnswerCase& answer : answers) {
    // Truncation of a bare number is undetectable.
    if (&answer.shape == &number_shape) continue;
    for (const std::string& wrapper : wrappers) {
      const std::string before = wrap_answer(wrapper.substr(0, wrapper.find('@')), "", answer.other);
      const std::string after = wrap_answer(wrapper.substr(wrapper.rfind('@') + 1), "", answer.other);
      for (std::size_t size = 1; size < answer.text.size(); ++size) {
        const std::string text = before + answer.text.substr(0, size);
        CAPTURE(text);
        CHECK(finds_no_answer(text, answer.shape));
        CHECK(finds_no_answer(text + "\n", answer.shape));
        if (answer.text.front() != '"') CHECK(finds_no_answer(text + after, answer.shape));
      }
    }
  }
}

TEST_CASE_FIXTURE(SalvageFixture, "truncated answers are detected") {
  check_results("truncated", item_shape,
                {"{", "@\n{", "@\nOr rather: {\"name\": \"lan", "@\nCorrected:\n```json\n", "@\n<think>But wait",
                 "<think>@", "[THINK]@", "```thinking\n@", "analysisMaybe @", "{\"name\": \"ket\n",
                 "```json\n{\"count\": 3\n```", "```json\n{\"name\": \"ket\n```", "{\"count\": tru\n```",
                 "{\"count\": 3<|im_end|>", "{\"name\": \"caf\xC3", R"("{\"name\": \"ket)", "[@"});
  check_results("truncated", number_shape, {"```json\n4", "```json\n4."});
  check_results("truncated", number_list_shape, {"[1, 2]\nNo: [1, 2, "});
}

TEST_CASE_FIXTURE(SalvageFixture, "malformed answers are not corrected, and no value is extracted from them") {
  check_results("malformed", item_shape,
                {R"({"name": "kettle", "count": 3,})",
                 R"({"name": "kettle", "tags": None})",
                 "{“name”: “kettle”}",
                 R"({/* stock */ "name": "kettle"})",
                 R"({"count": NaN})",
                 R"({"count": 03})",
                 R"({"count": +3})",
                 R"({"name": "it\'s"})",
                 "{\"name\": \"\xFF\"}",
                 R"({\"name\": \"kettle\"})",
                 R"({"name": <text>})",
                 R"({"name": "kettle", "count": 3])",
                 "{name = 'kettle'}",
                 "@}",
                 "@]",
                 "@,",
                 "{@}",
                 "[@,]",
                 "[@ @]",
                 "[..., @, ...]",
                 "[1, 2 3, @, 4]",
                 "{'box': @}",
                 "{box: @",
                 R"({"note": "a "}" b", "part": @})",
                 R"("size": 1, "part": @)",
                 "@\n\"tags\": [\"steel\"]\n}",
                 "{'note': 'the </think> tag', 'part': @}",
                 "@\nOr: {'name': 'lantern'}",
                 R"({"name": "lantern", "count": 1,} @)"});
  check_results("malformed", item_list_shape, {"[@], %]", "[@,\n// more\n%]", "[@}"});
  check_results("malformed", number_list_shape, {"[1, 2,]", "[[1, 2], x]", "[1, 2], 3]", "[1, 2]\n[3, 4,]"});
  check_results("duplicate_key", item_shape,
                {R"(Here: {"count": 1, "count": 1})", R"({"name": "a", "x": {"k": 1, "k": 2}} @)"});
}

TEST_CASE_FIXTURE(SalvageFixture, "different answers are ambiguous") {
  check_results("ambiguous", item_shape,
                {"@\n%", "@, %", "For example %. Mine: @", "@ or [%]", R"(@ but {"Count": 4})", "@@%"});
  const Value type_key[] = {Value::string("type")};
  check_results(R"({"type":"a"})", {make_kind_mask(Kind::object), 0, type_key},
                {R"({"type": "object", "properties": {}} {"type": "a"})"});
  check_results("ambiguous", item_list_shape, {"[@]\n[]"});
  check_results("ambiguous", number_shape, {"3\nor\n4"});
  check_results(kettle, item_shape,
                {R"(@ {"count": 3.0, "name": "kettle"})", R"({"debug": 1} @ {"note": 2})", "@ as in [1",
                 R"(The "item": @, as asked)", "\"@\"", "\x1B[1m@\x1B[0m"});
}

TEST_CASE_FIXTURE(SalvageFixture, "unrelated JSON is returned only if there is no candidate") {
  check_results(R"({"error":"none"})", item_shape, {R"(Sorry: {"error": "none"}, see [1].)"});
  check_results("[" + kettle + "]", item_shape, {"Here: [@]"});
  check_results(R"({"result":)" + kettle + "}", item_shape, {"```\n{\"result\": @}\n```"});
  check_results(kettle, item_list_shape, {"Here: @"});
  check_results(R"("3")", number_shape, {"```\n\"3\"\n```"});
}

TEST_CASE_FIXTURE(SalvageFixture, "text with no answer") {
  check_results("empty", item_shape, {"", "\xEF\xBB\xBF", " \r\n", "\u200B\u00A0"});
  check_results("no_json", item_shape,
                {"no", "t", "\xFF", "See [1] and {name}.", "I would give {} here.", "```json\n```", "<think>@</think>",
                 "Maybe @\n</think>", "name: kettle\ncount: 3"});
  check_results("no_json", item_list_shape, {"Nothing in [1, 2] or [] helps."});
  check_results("no_json", number_list_shape, {"I cannot say [1]."});
  check_results("no_json", number_shape, {"I would say 4 or so.", "Confidence: 5", "1. Count them", "<b>4</b> of 5"});
  check_results("no_json", string_shape, {"high", R"("high" is too strong)"});
}

TEST_CASE_FIXTURE(SalvageFixture, "a result has the removed text, or the position of the error") {
  const SalvagedJson wrapped = salvage_text("Sure:\n" + kettle + " Bye.\n").value();
  CHECK(wrapped.before == "Sure:");
  CHECK(wrapped.after == "Bye.");
  CHECK(wrapped.offset == 6);
  const SalvagedJson clean = salvage_text("\xEF\xBB\xBF " + kettle + "\r\n").value();
  CHECK(clean.before.size() + clean.after.size() == 0);
  const auto malformed = salvage_text("Here:\n{\"é\": \x1B[2J\xFF}");
  REQUIRE(!malformed);
  const std::string message(malformed.error().message);
  CHECK(message.starts_with("line 2, column 7: expected a value, at `"));
  CHECK(message.find_first_of("\x1B\xFF") == message.npos);
  CHECK_THROWS_AS(summarize_result("Here: " + std::string(129, '[')), LimitExceeded);
}

// A quadratic algorithm would not finish, and `salvage_text` limits the memory.
TEST_CASE_FIXTURE(SalvageFixture, "repetitive input takes linear time and memory") {
  for (const std::string pattern : {"{",
                                    "}",
                                    "{ x",
                                    "[1] ",
                                    "{x: ",
                                    "{\"a\" </think>",
                                    "<",
                                    "<b>",
                                    "\\\"{",
                                    "\"[",
                                    "`",
                                    "[1e99999999999 x",
                                    "\"a\n",
                                    "1e99999999999\n",
                                    "{\"a\":1},",
                                    "{} \"a\":",
                                    "[1]<b>",
                                    "<think></think>",
                                    "<|a|>\"",
                                    "{'a':1}",
                                    "{\"a\":{\"count\":1}} ",
                                    "a: [] "}) {
    std::string text = "Thinking.\n";
    while (text.size() < 1'000'000) text += pattern;
    CAPTURE(pattern);
    CHECK(summarize_result(text + "\n</think>" + kettle) == kettle);
    CHECK(summarize_result(text + "\n</think>42", number_shape) == "42");
  }
}
