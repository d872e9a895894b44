// The events of the OpenAI Responses API.

#include "json/accessors.hpp"
#include "providers/events/event_formats.hpp"
#include "providers/members.hpp"

namespace gatelang::runtime::providers {
namespace {

constexpr std::string_view responses_event_prefix = "response.";

class ResponsesReader : public EventReader {
 public:
  explicit ResponsesReader(ResponseDraft& draft) : EventReader(draft) { start_response(); }

  void read_event(Value event) override {
    if (!is_responses_event(event)) return;
    const std::string_view type = fields::get_string(event, "type").substr(responses_event_prefix.size());
    if (type == "created") {
      draft_.restart_response();
      start_response();
    }
    if (draft_.is_complete) return;
    if (type == "completed" || type == "incomplete" || type == "failed") return finish_response(event, type);
    if (const Value response = event.find("response"); response.is(Kind::object)) {
      body_.set_member("model", response.find("model"));
      body_.set_member("usage", response.find("usage"));
    } else if (type.starts_with("output_item.")) {
      read_item(event, type == "output_item.done");
    } else if (type.starts_with("output_text.") || type.starts_with("refusal.")) {
      read_message_part(event, type);
    } else if (type.starts_with("function_call_arguments.") || type.starts_with("custom_tool_call_input.")) {
      const std::string_view key = type.starts_with("function") ? "arguments" : "input";
      DraftValue& arguments = get_item(event)[key];
      draft_.append_arguments(arguments, event.find("delta"));
      if (event.find(key).is(Kind::string)) arguments.set_value(event.find(key));
    } else if (type == "reasoning_text.delta" || type == "reasoning_summary_text.delta") {
      draft_.append_hidden_text(get_item(event)["reasoning"], event.find("delta"));
    }
  }

 private:
  void start_response() {
    body_["object"].set_text("response");
    if (!draft_.is_complete) body_["status"].set_text("in_progress");
  }

  DraftValue& get_item(Value event) { return body_["output"].get_item(get_index(event, "output_index")); }

  void read_item(Value event, bool is_done) {
    const Value source = event.find("item");
    DraftValue& item = get_item(event);
    item.merge_members(source);
    // Otherwise `in_progress` would remain if the `done` event has no status.
    if (!is_done) item["status"].clear();
    const std::string_view type = fields::get_string(source, "type");
    if (type != "function_call" && type != "custom_tool_call") return;
    const bool is_custom = type == "custom_tool_call";
    DraftValue& arguments = item[is_custom ? "input" : "arguments"];
    const ToolCall call{get_string(source, "call_id"), fields::get_string(source, "name"), Value(),
                        fields::get_string(source, "namespace"),
                        is_custom ? ToolCallKind::custom : ToolCallKind::function};
    if (arguments.get_text().empty()) return draft_.start_call(arguments, call);
    draft_.add_assembled_call(arguments, call);
  }

  void read_message_part(Value event, std::string_view type) {
    DraftValue& item = get_item(event);
    if (item.get_text("type").empty()) item["type"].set_text("message");
    const std::string_view phase = item.get_text("phase");
    const bool is_answer = item.get_text("type") == "message" && (phase.empty() || phase == "final_answer");
    const bool is_refusal = type.starts_with("refusal.");
    const std::int64_t part_index = get_index(event, "content_index");
    DraftValue& part = item["content"].get_item(part_index);
    part["type"].set_text(is_refusal ? "refusal" : "output_text");
    const std::string_view key = is_refusal ? "refusal" : "text";
    if (type.ends_with(".done")) return part.set_member(key, event.find(key));
    if (!type.ends_with(".delta")) return;
    const Value delta = event.find("delta");
    if (is_answer && !is_refusal)
      return draft_.append_answer_text(part[key], delta, {get_index(event, "output_index"), part_index});
    draft_.append_hidden_text(part[key], delta);
    if (!is_answer || fields::get_string(delta).empty()) return;
    draft_.record_refusal(delta);
    // The cause of the abort, for a host that stops before the terminal event.
    body_["incomplete_details"]["reason"].set_text("refusal");
  }

  void finish_response(Value event, std::string_view status) {
    const Value response = event.find("response");
    draft_.is_complete = true;
    body_["status"].set_text(status);
    if (status == "completed") body_.set_member("status", response.find("status"));
    body_["incomplete_details"].set_value(get_member(response, "incomplete_details"));
    body_.set_member("model", response.find("model"));
    body_.set_member("usage", response.find("usage"));
    draft_.record_error(body_, response.find("error"));
    // Some servers omit the items that they have already streamed.
    if (!fields::get_items(response, "output").empty()) body_["output"].set_value(response.find("output"));
  }
};

}  // namespace

bool is_responses_event(Value event) { return fields::get_string(event, "type").starts_with(responses_event_prefix); }

std::unique_ptr<EventReader> make_responses_reader(ResponseDraft& draft) {
  return std::make_unique<ResponsesReader>(draft);
}

}  // namespace gatelang::runtime::providers
