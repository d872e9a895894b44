// The Amazon Bedrock Converse API.

#include "json/accessors.hpp"
#include "providers/members.hpp"
#include "providers/providers.hpp"

namespace gatelang::runtime::providers {

bool is_bedrock(Value body) { return body.find("output").find("message").find("content").is(Kind::list); }

void read_bedrock(Value body, ResponseBuilder& builder) {
  builder.classify_stop_reason(get_string(body, "stop_reason"));
  for (const Value block : fields::get_items(body.find("output").find("message"), "content")) {
    builder.add_text(block.find("text"));
    for (const Value part : get_items(get_member(block, "citations_content"), "content"))
      builder.add_text(part.find("text"));
    builder.add_reasoning(get_nested_member(block, "reasoning_content.reasoning_text.text"));
    const Value call = get_member(block, "tool_use");
    if (!call.is_null_or_absent() && fields::get_string(call, "type") != "server_tool_use")
      builder.add_tool_call({get_string(call, "tool_use_id"), fields::get_string(call, "name"), call.find("input")});
  }
}

}  // namespace gatelang::runtime::providers
