#include "providers/lost_call.hpp"

#include <doctest/doctest.h>

#include <string>

using namespace gatelang::runtime;

namespace {

bool has_lost_call(std::string_view text, std::string_view reasoning = {}) {
  Arena arena;
  Response response{.text = Value::string(arena.copy_text(text)), .reasoning = {&reasoning, 1}};
  const bool is_lost = detect_lost_call(response, [](std::string_view name) { return name == "save"; }, arena);
  CHECK(response.failure.value_or(CallFailure()).code == (is_lost ? "garbled" : ""));
  return is_lost;
}

constexpr const char* unparsed_calls[] = {
    "<｜DSML｜invoke name=\"save\">\n<｜DSML｜parameter name=\"n\" string=\"false\">1</｜DSML｜parameter>",
    "<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>function<｜tool▁sep｜>save\n```json\n{}\n```<｜tool▁call▁end｜>",
    "<|tool_call_begin|> functions.save:0 <|tool_call_argument_begin|> {\"n\": 1} <|tool_call_end|>",
    "functions.save:0{\"n\": 1}",
    "<tool_call>\r\n{\"name\": \"undeclared\", \"arguments\": {\"n\": 1}}\r\n</tool_call>",
    "<function=save>\n<parameter=n>\n1\n</parameter>\n</function>",
    "<function=save{\"n\": 1}</function>",
    "<tool_call>save\n<arg_key>n</arg_key>\n<arg_value>1</arg_value>\n</tool_call>",
    "<tool_call>save</tool_call>",
    "<|channel|>commentary to=functions.save <|constrain|>json<|message|>{\"n\": 1}<|call|>",
    "assistantcommentary to=functions.save json{\"n\": 1}",
    "<|python_tag|>brave_search.call(query=\"tea\")",
    "{\"type\": \"function\", \"name\": \"save\", \"parameters\": {'n': 1}",
    "{\"arguments\": {\"n\": 1}, \"name\": \"save\"}",
    "<|channel|>commentary to=save<|message|>{}",
    "<｜DSML｜invoke name=\"save\"/>",
    "[save(n=1)]",
    "[TOOL_CALLS]save[ARGS]{\"n\": 1}",
};

}  // namespace

TEST_CASE("an unparsed call in the text or the reasoning is lost") {
  for (const std::string call : unparsed_calls) {
    CAPTURE(call);
    CHECK(has_lost_call(call));
    CHECK(has_lost_call("", call));
    CHECK(has_lost_call("Saving `n` in ~1 s. " + call));
    CHECK(has_lost_call("```\ncode\n```\nA stray ` mark.\n" + call));
  }
}

TEST_CASE("a call in a closed code fence or a code span is an example") {
  for (const std::string call : unparsed_calls) {
    CAPTURE(call);
    CHECK(!has_lost_call("The format is:\n````xml\n" + call + "\n````\n"));
    CHECK(!has_lost_call("~~~\n" + call + "\n~~~"));
    CHECK(has_lost_call("````\n" + call));
    if (!call.contains('\n')) CHECK(!has_lost_call("The format is `" + call + "`."));
  }
}

TEST_CASE("a mention of a tool or of a marker is not a call") {
  for (const std::string text : {
           "I used save earlier, and save(1) returned 3.",
           "Qwen puts calls between <tool_call> and </tool_call> tags.",
           "The form is <tool_call>...</tool_call>, or <function=NAME> in older models.",
           "Harmony writes to=functions.save in the header.",
           "Kimi starts with <|tool_call_begin|> and Llama with <|python_tag|>.",
           R"({"name": "tea", "parameters": {"n": 1}})",
           R"({"name": "save", "description": "Saves.", "parameters": {}})",
           "[load(n=1)]",
       }) {
    CAPTURE(text);
    CHECK(!has_lost_call(text));
  }
}

TEST_CASE("if there is an answer, only markup counts in the reasoning") {
  CHECK(!has_lost_call("It is 3.", R"(I could send {"name": "save", "parameters": {}}, but need not.)"));
  CHECK(has_lost_call("Saved.", R"(<tool_call>{"name": "save", "arguments": {}}</tool_call>)"));
}
