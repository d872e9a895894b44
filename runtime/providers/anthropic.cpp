// The Anthropic Messages API.

#include "json/accessors.hpp"
#include "providers/members.hpp"
#include "providers/providers.hpp"

namespace gatelang::runtime::providers {

bool is_anthropic(Value body) {
  return body.find("content").is(Kind::list) &&
         (fields::get_string(body, "type") == "message" || has_key(body, "stop_reason") || has_key(body, "stopReason"));
}

void read_anthropic(Value body, ResponseBuilder& builder) {
  builder.classify_stop_reason(get_string(body, "stop_reason"));
  const Value incomplete_content = get_member(body, "incomplete_content");
  bool has_fallback = false;
  for (const Value block : fields::get_items(body, "content")) {
    const std::string_view type = fields::get_string(block, "type");
    if (type == "tool_use") {
      builder.add_tool_call({fields::get_string(block, "id"), fields::get_string(block, "name"), block.find("input"),
                             get_string(block, "toolset_name")});
    } else if (type == "fallback") {
      // The next model continues the text. With resumption, the calls of the model that declined are not executed.
      if (!incomplete_content.is_null_or_absent()) builder.tool_calls.clear();
      builder.model = fields::get_string(block.find("to"), "model");
      has_fallback = true;
    } else {
      builder.add_content_part(block);
    }
  }
  if (!has_fallback && !fields::get_items(incomplete_content).empty())
    builder.fail(FailureCode::unfinished, "`incomplete_content` is not empty");
}

}  // namespace gatelang::runtime::providers
