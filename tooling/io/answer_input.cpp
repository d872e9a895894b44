#include "io/answer_input.hpp"

#include <fmt/format.h>

#include <utility>

#include "internal/handles.hpp"
#include "io/files.hpp"
#include "json/reader.hpp"
#include "json/writer.hpp"
#include "providers/response.hpp"
#include "results/failure_code.hpp"

namespace gatelang::tooling {

CheckedFile check_answer_file(const Guard& guard, const Given& given, const std::string& path) {
  const std::size_t max_bytes = HandleAccess::get_data(guard)->limits->answer_bytes;
  std::string text = read_file_prefix(path, max_bytes);
  if (text.size() <= max_bytes) {
    Result result = guard.check(text, given);
    return {std::move(text), std::move(result)};
  }
  // `Guard::check` would report the size of the prefix as the size of the answer.
  return {"", reject_long_answer(guard, given)};
}

Result reject_long_answer(const Guard& guard, const Given& given) {
  const std::size_t max_bytes = HandleAccess::get_data(guard)->limits->answer_bytes;
  CheckSession session(guard);
  const std::string_view message = session.arena().copy_text(
      fmt::format("the answer is over the limit of {} bytes (limits.answer_bytes)", max_bytes));
  session.begin(given, 0).reject_call({.gate = Gate::limit, .code = runtime::FailureCode::size, .message = message});
  return session.finish();
}

std::string extract_response_answer(std::string_view json, std::string_view tool) {
  runtime::Arena arena;
  const runtime::ParseResult parsed = runtime::JsonReader().read(arena.copy_text(json), arena);
  if (!parsed) return {};
  runtime::Response response = runtime::read_response(parsed->value, arena);
  if (response.failure) return {};
  const runtime::Value answer = runtime::select_answer(response, tool, arena);
  if (answer.is(runtime::Kind::string)) return std::string(answer.text());
  std::string text;
  runtime::write_json(text, answer, 2);
  return text;
}

}  // namespace gatelang::tooling
