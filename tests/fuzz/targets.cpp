// One libFuzzer program for every parser that the project wrote. GATELANG_FUZZ names the one to run.

#include <cstdint>
#include <cstdlib>
#include <map>
#include <string>
#include <string_view>

#include "../api/stream_guarantees.hpp"
#include "diff/diff.hpp"
#include "format/format.hpp"
#include "gatelang/gatelang.hpp"
#include "internal/compiled_rules.hpp"
#include "json/stream_writer.hpp"
#include "lint/failure_analysis.hpp"
#include "lint/lint.hpp"
#include "lsp/framing.hpp"
#include "regex/backtracker.hpp"
#include "regex/pattern.hpp"
#include "testing/test_runner.hpp"
#include "text/utf8.hpp"
#include "vm/verifier.hpp"

using namespace gatelang;

namespace {

void require(bool condition) {
  if (!condition) std::abort();
}

/// Returns the parts of `input` before and after its first zero byte.
std::pair<std::string_view, std::string_view> split_at_nul(std::string_view input) {
  const std::size_t separator = std::min(input.find('\0'), input.size());
  return {input.substr(0, separator), input.substr(std::min(separator + 1, input.size()))};
}

/// Small budgets, so that a slow input indicates a bug.
Options make_small_limits() {
  Options options;
  options.limits.steps = 100'000;
  options.limits.memory = 1 << 20;
  return options;
}

void assert_result_invariants(const Result& result) {
  require(runtime::find_invalid_utf8(result.json()) == std::string_view::npos);
  require(result.ok() == (result.gate() == Gate::none));
}

const Guard& get_item_guard() {
  static const Guard guard =
      Rules::compile("guard g v1 { output { name: string, count: int, tags?: [string] } }").guard();
  return guard;
}

/// Verifies the bytecode, and runs the linter, the diff and the export on rules that compile.
void run_tooling(const Rules& rules) {
  require(runtime::verify_program(HandleAccess::get_data(rules)->compilation.program).has_value());
  const lang::CompilationUnit& unit = HandleAccess::get_data(rules)->compilation.unit;
  tooling::lint_unit(unit);
  for (const lang::GuardDeclaration* guard : unit.guards) tooling::analyze_failures(*guard);
  for (const tooling::GuardDiff& diff : tooling::diff_rule_files(unit, unit)) require(diff.changes.empty());
  for (const SchemaTarget target : {SchemaTarget::json_schema, SchemaTarget::gemini, SchemaTarget::openai}) {
    export_schema(rules.guard(), {.target = target});
  }
}

void fuzz_rules(std::string_view input) {
  const auto [text, answer] = split_at_nul(input);
  const std::string formatted = tooling::format_rule_file("fuzz.guard", text).value_or("");
  require(tooling::format_rule_file("fuzz.guard", formatted) == formatted);
  // Compiling costs ten times as much, and most inputs do not even parse.
  if (formatted.empty() && input.size() % 8 != 0) return;
  const Rules rules = Rules::compile(text, "fuzz.guard", make_small_limits());
  gatelang::tooling::run_tests(rules);
  for (const std::string_view name : rules.guard_names()) {
    try {
      assert_result_invariants(rules.guard(name).check(answer));
    } catch (const GivenError&) {
      continue;
    }
  }
  run_tooling(rules);
}

void fuzz_formulas(std::string_view input) {
  const char* inputs =
      R"({"a": 2, "b": -0.5, "c": 1e30, "name": "é x", "start": "2024-02-29", "member": true, "l": [1, [2]]})";
  require(!Formula::compile_for(input, inputs).evaluate_json(inputs).value().json().empty());
}

void fuzz_salvage(std::string_view input) {
  const Result result = get_item_guard().check(input);
  assert_result_invariants(result);
  if (result.ok()) require(get_item_guard().check(result.value().json()).outcome() == Outcome::accepted);
}

void fuzz_responses(std::string_view input) { assert_result_invariants(get_item_guard().check_response(input)); }

/// `input` is the body of a streamed response. Its result must not depend on how it is split.
void fuzz_events(std::string_view input) {
  static const Tools tools = Tools::compile(
      R"([{"name": "save_note", "input_schema": {"type": "object", "properties": {"minutes": {"type": "integer"}},
           "additionalProperties": true}}, {"type": "custom", "name": "run"}])");
  const auto feed_body = [&](auto& stream, std::size_t chunk_size) {
    for (std::size_t offset = 0; offset < input.size(); offset += chunk_size) {
      for (const Patch& patch : stream.feed_body(input.substr(offset, chunk_size))) require(!patch.json().empty());
    }
    stream.feed_body({});
  };
  const auto stream_answer = [&](std::size_t chunk_size) {
    Stream stream = get_item_guard().stream({}, {.tool = input.size() % 2 == 0 ? "" : "save_note"});
    feed_body(stream, chunk_size);
    const bool is_aborted = stream.should_abort();
    const Result result = stream.finish();
    assert_result_invariants(result);
    require(stream.value().json() == result.value().json());
    // A terminal event of OpenAI Responses or Gemini Interactions, or an AI SDK call, can replace the deltas.
    const bool has_whole_answer = input.contains("completed") || input.contains("tool-call") || input.contains(".done");
    require(!is_aborted || !result.ok() || has_whole_answer);
    return result.json();
  };
  const auto stream_calls = [&](std::size_t chunk_size) {
    ToolStream stream = tools.stream();
    feed_body(stream, chunk_size);
    const ToolCalls checked = stream.finish();
    require(stream.value().size() == checked.calls.size());
    for (std::size_t index = 0; index < checked.calls.size(); ++index)
      require(stream.value()[index]["arguments"].json() == checked.calls[index].result.value().json());
    return checked.json();
  };
  require(stream_answer(5) == stream_answer(input.size()));
  require(stream_calls(5) == stream_calls(input.size()));
}

void fuzz_queries(std::string_view input) {
  static const Guard guard =
      Rules::compile(
          R"guard(guard g v1 { output sql over "CREATE TABLE orders (id INT, total REAL, note TEXT)" })guard",
          "fuzz.guard", make_small_limits())
          .guard();
  assert_result_invariants(guard.check(input));
}

void fuzz_replies(std::string_view input) {
  static const Rules rules = Rules::compile(R"(
    type Reply = string without Secrets + PersonalData links in ["https://example.com/a"] cites [{ id: 1 }] by id
    guard redacting v1 { junk off output { text: Reply else redact } }
    guard checking v1 { junk off output { text: Reply } })");
  if (runtime::find_invalid_utf8(input) != std::string_view::npos) return;
  std::string answer;
  runtime::JsonWriter(answer).begin_object().write_member("text", input).end_object();
  const Result result = rules.guard("redacting").check(answer);
  assert_result_invariants(result);
  // Redacted text has no violation left.
  if (result.ok() && !runtime::is_blank(result.value()["text"].as_string()))
    require(rules.guard("checking").check(result.value().json()).ok());
}

/// The first byte selects the guard, and the second the size of a chunk.
void fuzz_streams(std::string_view input) {
  static const Rules rules = Rules::compile(R"(
    type Node = { kind: "leaf", id: ref [1, 2], note?: string size ..40 } | { kind: "pair", parts: [Node else drop] }
    guard item v1 { output { name: string, count: int, tags?: [string] unique } }
    guard tree v1 { output { tree?: Node, extra?: { [string]: any }, count: int in 0..9 else clamp else 0 } }
    guard reply v1 { junk default output text without Secrets links in ["https://example.com/a"] cites [1] else redact }
    guard strict_reply v1 { output text without PersonalData links in ["https://example.com/a"] cites [1] })");
  if (input.size() < 2) return;
  const auto get_byte = [&](std::size_t index) { return std::size_t{static_cast<unsigned char>(input[index])}; };
  const Guard guard = rules.guard(rules.guard_names()[get_byte(0) % 4]);
  const std::string text(input.substr(2));
  const std::string violation = stream_guarantees::observe_stream({guard, text}, 1, 1 + get_byte(1)).violation;
  require(violation.empty() || stream_guarantees::is_draft_abort(violation, text));
}

void fuzz_patterns(std::string_view input) {
  if (runtime::find_invalid_utf8(input) != std::string_view::npos) return;
  const auto [source, subject] = split_at_nul(input);
  runtime::Arena arena;
  runtime::Budget budget(1'000'000);
  const std::string_view text = arena.copy_text(subject);
  const runtime::Pattern pattern(source, input.size() % 2 == 0 ? "" : "i");
  // The direct matcher and RE2 must agree with PCRE2.
  const bool expected = runtime::patterns::Backtracker(pattern.ast()).find(text, budget).has_value();
  require(pattern.test(text, budget) == expected);
  require(pattern.find(text, budget).has_value() == expected);
}

void fuzz_schemas(std::string_view input) {
  const auto [text, instance] = split_at_nul(input);
  SchemaOptions options;
  options.formats = true;
  const Schema schema = Schema::compile(text, options, make_small_limits().limits);
  assert_result_invariants(schema.validate(instance));
  const Rules rules = Rules::from_schema(text, "schema.json", make_small_limits());
  const Result released = rules.guard().check(instance);
  if (released.ok()) require(Schema::compile(text).validate(released.value().json()).gate() != Gate::schema);
  run_tooling(rules);
}

void fuzz_framing(std::string_view input) {
  const auto read_bodies = [&](std::size_t size) {
    tooling::lsp::FrameReader reader;
    std::string bodies;
    for (std::size_t offset = 0; offset < input.size(); offset += size) {
      reader.feed(input.substr(offset, size));
      while (const auto frame = reader.read_frame()) bodies += frame->value_or("");
    }
    return bodies;
  };
  require(read_bodies(7) == read_bodies(input.size()));
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const auto target =
      std::map<std::string, void (*)(std::string_view)>{
          {"rules", fuzz_rules},         {"formulas", fuzz_formulas}, {"salvage", fuzz_salvage},
          {"responses", fuzz_responses}, {"patterns", fuzz_patterns}, {"schemas", fuzz_schemas},
          {"framing", fuzz_framing},     {"queries", fuzz_queries},   {"replies", fuzz_replies},
          {"streams", fuzz_streams},     {"events", fuzz_events},
      }
          .at(std::getenv("GATELANG_FUZZ") != nullptr ? std::getenv("GATELANG_FUZZ") : "rules");
  // These exceptions reject the input, which is the correct result for most inputs.
  try {
    target({reinterpret_cast<const char*>(data), size});
  } catch (const Error&) {
    return 0;
  } catch (const runtime::PatternError&) {
    return 0;
  } catch (const runtime::LimitExceeded&) {
    return 0;
  }
  return 0;
}
