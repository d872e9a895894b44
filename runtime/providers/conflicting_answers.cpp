#include "providers/conflicting_answers.hpp"

#include <fmt/format.h>

#include "providers/call_failure.hpp"
#include "salvage/candidates.hpp"
#include "values/equality.hpp"

namespace gatelang::runtime {

void detect_conflicting_answers(Response& response, const ExpectedShape& shape, JsonReader& reader, Arena& arena,
                                std::size_t max_depth) {
  if (response.failure || response.tool_calls.empty() || !response.text.is(Kind::string)) return;
  const auto from_text = salvage_json(response.text.text(), shape, reader, arena, max_depth);
  if (!from_text) return;
  const auto conflicts_with_text = [&](Value arguments) {
    if (arguments.is(Kind::string)) {
      const auto from_call = salvage_json(arguments.text(), shape, reader, arena, max_depth);
      if (!from_call)
        return from_call.error().code != FailureCode::empty && from_call.error().code != FailureCode::no_json;
      arguments = from_call->value;
    }
    Budget unlimited;
    return classify_candidate(arguments, LineContext::alone, shape) == CandidateClass::candidate &&
           !equal(arguments, from_text->value, unlimited);
  };
  for (const ToolCall& call : response.tool_calls) {
    if (call.kind != ToolCallKind::function || !conflicts_with_text(call.arguments)) continue;
    response.failure = make_call_failure(FailureCode::ambiguous,
                                         fmt::format("its text and its call to `{}` differ", call.name), arena);
    return;
  }
}

}  // namespace gatelang::runtime
