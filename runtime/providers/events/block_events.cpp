// The events of Anthropic Messages and Bedrock ConverseStream, which both stream content blocks by index.

#include <algorithm>
#include <string>

#include "json/accessors.hpp"
#include "providers/events/event_formats.hpp"
#include "providers/members.hpp"

namespace gatelang::runtime::providers {
namespace {

constexpr std::string_view anthropic_event_types[] = {"message_start",       "content_block_start",
                                                      "content_block_delta", "content_block_stop",
                                                      "message_delta",       "message_stop"};
constexpr std::string_view bedrock_event_keys[] = {"message_start", "content_block_start", "content_block_delta",
                                                   "content_block_stop", "message_stop"};

class AnthropicReader : public EventReader {
 public:
  explicit AnthropicReader(ResponseDraft& draft) : EventReader(draft) { start_message(); }

  void read_event(Value event) override {
    const std::string_view type = fields::get_string(event, "type");
    if (type == "message_start") {
      draft_.restart_response();
      if (body_.is_null()) start_message();
      const Value message = event.find("message");
      body_.set_member("model", message.find("model"));
      body_["usage"].merge_members(message.find("usage"));
      // A message that continues a programmatic tool call starts with its content and its stop reason.
      stop_reason_ = get_string(message, "stop_reason");
      for (const Value block : fields::get_items(message, "content"))
        start_block(body_["content"].get_last_index() + 1, block);
    } else if (type == "content_block_start") {
      start_block(get_index(event, "index"), get_member(event, "content_block"));
    } else if (type == "content_block_delta") {
      read_delta(get_index(event, "index"), event.find("delta"));
    } else if (type == "content_block_stop" && fields::is_true(event, "incomplete")) {
      remove_block(get_index(event, "index"));
    } else if (type == "message_delta") {
      const Value delta = event.find("delta");
      if (has_member(delta, "stop_reason")) stop_reason_ = get_string(delta, "stop_reason");
      body_["usage"].merge_members(event.find("usage"));
    } else if (type == "message_stop") {
      ResponseDraft::set_stop_reason(body_, "stop_reason", stop_reason_);
      draft_.is_complete = true;
    }
  }

 private:
  void start_message() {
    body_["type"].set_text("message");
    body_["content"].set_json("[]");
  }

  void start_block(std::int64_t index, Value source) {
    DraftValue& block = body_["content"].get_item(index);
    if (!block.is_null()) return;
    block.merge_members(source);
    const std::string_view type = fields::get_string(source, "type");
    if (type == "text") {
      block["text"].set_text("");
      draft_.append_answer_text(block["text"], source.find("text"), {index, 0});
    } else if (type == "tool_use") {
      if (block["input"].is_null()) block["input"].set_json("{}");
      draft_.start_call(block["input"], {fields::get_string(source, "id"), fields::get_string(source, "name"), Value(),
                                         get_string(source, "toolset_name")});
    }
  }

  void read_delta(std::int64_t index, Value delta) {
    DraftValue& block = body_["content"].get_item(index);
    const std::string_view type = fields::get_string(delta, "type");
    if (type == "text_delta") {
      if (block.is_null()) block["type"].set_text("text");
      if (block.get_text("type") == "text") draft_.append_answer_text(block["text"], delta.find("text"), {index, 0});
    } else if (type == "thinking_delta") {
      draft_.append_hidden_text(block["thinking"], delta.find("thinking"));
    } else if (type == "input_json_delta") {
      draft_.append_arguments(block["input"], get_member(delta, "partial_json"));
    }
  }

  /// With resumption, the block that a model declined in is removed, and so are the calls before it.
  void remove_block(std::int64_t index) {
    DraftValue& block = body_["content"].get_item(index);
    if (!block.get_text("text").empty()) draft_.suspend_text();
    draft_.discard_calls();
    body_["content"].remove_item(index);
    body_["incomplete_content"].set_json("[{}]");
  }

  /// It is written to the response only at `message_stop`.
  std::string stop_reason_;
};

class BedrockReader : public EventReader {
 public:
  explicit BedrockReader(ResponseDraft& draft) : EventReader(draft) { get_blocks().set_json("[]"); }

  void read_event(Value event) override {
    if (const Value start = get_member(event, "content_block_start"); start.is(Kind::object)) start_block(start);
    if (const Value delta = get_member(event, "content_block_delta"); delta.is(Kind::object)) read_delta(delta);
    if (const Value stop = get_member(event, "message_stop"); stop.is(Kind::object)) {
      ResponseDraft::set_stop_reason(body_, "stopReason", get_string(stop, "stop_reason"));
      draft_.is_complete = true;
    }
    body_.set_member("usage", event.find("metadata").find("usage"));
  }

 private:
  DraftValue& get_blocks() { return body_["output"]["message"]["content"]; }

  void start_block(Value event) {
    const Value source = get_member(event.find("start"), "tool_use");
    if (!source.is(Kind::object)) return;
    DraftValue& call = get_blocks().get_item(get_index(event, "content_block_index"))["toolUse"];
    call.merge_members(source);
    if (call["input"].is_null()) call["input"].set_json("{}");
    if (fields::get_string(source, "type") != "server_tool_use")
      draft_.start_call(call["input"],
                        {get_string(source, "tool_use_id"), fields::get_string(source, "name"), Value()});
  }

  void read_delta(Value event) {
    const std::int64_t index = get_index(event, "content_block_index");
    DraftValue& block = get_blocks().get_item(index);
    const Value delta = event.find("delta");
    if (const Value text = delta.find("text"); text.is(Kind::string))
      draft_.append_answer_text(block["text"], text, {index, 0});
    if (const Value fragment = get_nested_member(delta, "tool_use.input"); fragment.is(Kind::string))
      draft_.append_arguments(block["toolUse"]["input"], fragment);
    if (const Value text = get_nested_member(delta, "reasoning_content.text"); text.is(Kind::string))
      draft_.append_hidden_text(block["reasoningContent"]["reasoningText"]["text"], text);
  }
};

}  // namespace

bool is_anthropic_event(Value event) {
  return std::ranges::contains(anthropic_event_types, fields::get_string(event, "type"));
}

std::unique_ptr<EventReader> make_anthropic_reader(ResponseDraft& draft) {
  return std::make_unique<AnthropicReader>(draft);
}

bool is_bedrock_event(Value event) {
  return std::ranges::any_of(bedrock_event_keys, [&](std::string_view key) { return has_member(event, key); });
}

std::unique_ptr<EventReader> make_bedrock_reader(ResponseDraft& draft) {
  return std::make_unique<BedrockReader>(draft);
}

}  // namespace gatelang::runtime::providers
