// LangChain's `AIMessageChunk`, and the stream parts of the Vercel AI SDK at the provider level and in `fullStream`.

#include <algorithm>
#include <map>
#include <string>

#include "json/accessors.hpp"
#include "providers/events/event_formats.hpp"
#include "providers/members.hpp"
#include "providers/usage.hpp"

namespace gatelang::runtime::providers {
namespace {

constexpr std::string_view ai_sdk_part_types[] = {
    "start",           "stream-start",    "start-step",       "response-metadata", "text-start", "text-delta",
    "reasoning-start", "reasoning-delta", "tool-input-start", "tool-call",         "finish",
};

/// Returns the fields of a chunk in any of its serialized forms, or absent.
Value find_langchain_chunk(Value event) {
  const std::string_view type = fields::get_string(event, "type");
  if (type == "constructor") {
    const std::span<const Value> class_path = fields::get_items(event, "id");
    const bool is_chunk = !class_path.empty() && fields::get_string(class_path.back()) == "AIMessageChunk";
    return is_chunk ? event.find("kwargs") : Value();
  }
  // In JavaScript, a chunk has the type of a whole message.
  const Value chunk = event.find("data").is(Kind::object) ? event.find("data") : event;
  return type == "AIMessageChunk" || (type == "ai" && has_member(chunk, "tool_call_chunks")) ? chunk : Value();
}

class LangChainReader : public EventReader {
 public:
  explicit LangChainReader(ResponseDraft& draft) : EventReader(draft) {
    body_["type"].set_text("ai");
    body_["response_metadata"].set_json("{}");
    // The text is joined in the first block. Blocks of other types follow it.
    body_["content"].get_item(0)["type"].set_text("text");
  }

  void read_event(Value event) override {
    const Value chunk = find_langchain_chunk(event);
    const Value content = chunk.find("content");
    append_text(content);
    for (const Value block : fields::get_items(content)) read_block(block);
    const Value extras = get_member(chunk, "additional_kwargs");
    append_refusal(extras.find("refusal"));
    append_reasoning(get_member(extras, "reasoning_content"));
    for (const Value item : get_items(extras, "tool_outputs"))
      body_["additional_kwargs"]["tool_outputs"].append_item().set_value(item);
    // A chunk's `tool_calls` and `invalid_tool_calls` are parsed from its own fragments, so they are ignored.
    for (const Value call : get_items(chunk, "tool_call_chunks")) read_call(call);
    read_metadata(get_member(chunk, "response_metadata"), body_["response_metadata"]);
    for (const std::string_view key : {"finish_reason", "stop_reason"}) {
      if (has_member(extras, key)) set_reason(body_["additional_kwargs"], key, get_string(extras, key));
    }
    add_usage(chunk);
  }

 private:
  void append_text(Value text) { draft_.append_answer_text(body_["content"].get_item(0)["text"], text); }

  void append_reasoning(Value text) {
    if (text.is(Kind::string)) draft_.append_hidden_text(body_["additional_kwargs"]["reasoning_content"], text);
  }

  void append_refusal(Value text) {
    draft_.record_refusal(text);
    if (text.is(Kind::string)) draft_.append_hidden_text(body_["additional_kwargs"]["refusal"], text);
  }

  void read_block(Value block) {
    if (block.is(Kind::string)) return append_text(block);
    const std::string_view type = fields::get_string(block, "type");
    if (type == "text" || type == "output_text") {
      // Only the first fragment of a block has its phase.
      const std::int64_t index = get_index(block, "index", -1);
      if (fields::has_member(block, "phase"))
        is_commentary_[index] = fields::get_string(block, "phase") != "final_answer";
      const auto phase = is_commentary_.find(index);
      if (phase != is_commentary_.end() && phase->second) return append_reasoning(block.find("text"));
      append_text(block.find("text"));
    } else if (type == "refusal") {
      append_refusal(block.find("refusal"));
    } else if (type == "thinking" || type == "reasoning") {
      append_reasoning(fields::find_first_member(block, "thinking", "reasoning"));
    } else if (type == "non_standard" || type.ends_with("_call") || type.ends_with("_output") ||
               type.ends_with("_request")) {
      body_["content"].append_item().set_value(block);
    }
  }

  void read_call(Value source) {
    const std::int64_t index = get_index(source, "index", -1);
    const std::string_view id = fields::get_string(source, "id");
    DraftValue*& call = calls_[index];
    // As in LangChain, fragments with no index or with different ids are separate calls.
    if (call == nullptr || (index < 0 && fields::has_member(source, "name")) ||
        (!id.empty() && !call->get_text("id").empty() && id != call->get_text("id"))) {
      call = &body_["tool_calls"].append_item();
      (*call)["args"].set_json("{}");
      draft_.defer_call((*call)["args"], (*call)["id"], (*call)["name"], ToolCallKind::function);
    }
    if (!id.empty()) (*call)["id"].set_text(id);
    if (const std::string_view name = fields::get_string(source, "name"); name != call->get_text("name"))
      (*call)["name"].append_text(name);
    draft_.append_arguments((*call)["args"], source.find("args"));
  }

  void set_reason(DraftValue& target, std::string_view key, std::string_view reason) {
    ResponseDraft::set_stop_reason(target, key, reason);
    if (!reason.empty()) draft_.is_complete = true;
  }

  void read_metadata(Value source, DraftValue& metadata) {
    for (const std::string_view key : {"finish_reason", "stop_reason", "done_reason", "normalized_finish_reason"})
      set_reason(metadata, key, get_string(source, key));
    for (const std::string_view key :
         {"model_name", "model", "native_finish_reason", "finish_state", "status", "incomplete_details"})
      metadata.set_member(key, get_member(source, key));
    const std::string_view status = fields::get_string(source, "status");
    if (status == "completed" || status == "incomplete" || status == "failed") draft_.is_complete = true;
  }

  /// Each chunk has the tokens since the previous one.
  void add_usage(Value chunk) {
    const std::optional<Usage> usage = read_usage(chunk);
    if (!usage) return;
    add_token_counts(usage_, *usage);
    const auto set_count = [](DraftValue& target, std::uint64_t count) { target.set_json(std::to_string(count)); };
    DraftValue& total = body_["usage_metadata"];
    set_count(total["input_tokens"], usage_.input_tokens);
    set_count(total["output_tokens"], usage_.output_tokens);
    set_count(total["input_token_details"]["cache_read"], usage_.cache_read_tokens);
    set_count(total["input_token_details"]["cache_creation"], usage_.cache_write_tokens);
  }

  /// Both are by the chunk's `index`, or -1 if it has none.
  std::map<std::int64_t, DraftValue*> calls_;
  std::map<std::int64_t, bool> is_commentary_;
  Usage usage_;
};

class AiSdkReader : public EventReader {
 public:
  explicit AiSdkReader(ResponseDraft& draft) : EventReader(draft) { start_step(); }

  void read_event(Value part) override {
    const std::string_view type = fields::get_string(part, "type");
    if (type == "text-delta" || type == "reasoning-delta") {
      read_text(part, type == "text-delta");
    } else if (type == "text-start") {
      text_indexes_.erase(std::string(fields::get_string(part, "id")));
    } else if (type == "tool-input-start") {
      DraftValue& call = get_call(part);
      if (!fields::is_true(part, "providerExecuted"))
        draft_.start_call(call["input"], {call.get_text("toolCallId"), call.get_text("toolName"), Value()});
    } else if (type == "tool-input-delta") {
      draft_.append_arguments(get_call(part)["input"], fields::find_first_member(part, "delta", "inputTextDelta"));
    } else if (type == "tool-call") {
      read_call(part);
    } else if (type == "tool-approval-request") {
      body_["content"].append_item().set_value(part);
    } else if (type == "start-step") {
      start_step();
    } else if (type == "response-metadata") {
      body_["response"].set_member("modelId", part.find("modelId"));
    } else if (type == "finish-step" || type == "finish") {
      read_finish(part, type == "finish");
    }
  }

 private:
  /// The answer is the content of the last step.
  void start_step() {
    draft_.discard_text();
    draft_.discard_calls();
    draft_.is_complete = false;
    text_indexes_.clear();
    calls_.clear();
    body_["finishReason"].set_text("");
    body_["content"].clear();
    body_["content"].get_item(0)["type"].set_text("reasoning");
  }

  void read_text(Value part, bool is_answer) {
    const Value text = fields::find_first_member(part, "delta", "text");
    DraftValue& content = body_["content"];
    if (!is_answer) return draft_.append_hidden_text(content.get_item(0)["text"], text);
    const auto [entry, is_new] =
        text_indexes_.try_emplace(std::string(fields::get_string(part, "id")), content.get_last_index() + 1);
    DraftValue& block = content.get_item(entry->second);
    if (is_new) {
      block["type"].set_text("text");
      block["id"].set_text(entry->first);
    }
    draft_.append_answer_text(block["text"], text, {entry->second, 0});
  }

  DraftValue& get_call(Value part) {
    const std::string_view id = fields::get_string(fields::find_first_member(part, "toolCallId", "id"));
    DraftValue*& call = calls_[std::string(id)];
    if (call == nullptr) {
      call = &body_["content"].append_item();
      (*call)["type"].set_text("tool-call");
      (*call)["toolCallId"].set_text(id);
    }
    for (const std::string_view key : {"toolName", "providerExecuted"}) call->set_member(key, part.find(key));
    return *call;
  }

  void read_call(Value part) {
    DraftValue& call = get_call(part);
    const Value input = fields::find_first_member(part, "input", "args");
    call["input"].set_value(input);
    if (!fields::is_true(part, "providerExecuted") && !input.is_null_or_absent())
      draft_.add_assembled_call(call["input"], {call.get_text("toolCallId"), call.get_text("toolName"), Value()});
    // Some providers give every call the same id.
    calls_.erase(std::string(call.get_text("toolCallId")));
  }

  void read_finish(Value part, bool is_last) {
    body_["response"].set_member("modelId", part.find("response").find("modelId"));
    body_.set_member("usage", part.find("usage"));
    body_.set_member("totalUsage", part.find("totalUsage"));
    if (!is_last) return;
    draft_.is_complete = true;
    body_.set_member("finishReason", part.find("finishReason"));
    body_.set_member("rawFinishReason", part.find("rawFinishReason"));
  }

  /// The index in `content` of each text, by its id.
  std::map<std::string, std::int64_t> text_indexes_;
  /// The calls that have not ended, by id.
  std::map<std::string, DraftValue*> calls_;
};

}  // namespace

bool is_langchain_event(Value event) { return find_langchain_chunk(event).is(Kind::object); }

std::unique_ptr<EventReader> make_langchain_reader(ResponseDraft& draft) {
  return std::make_unique<LangChainReader>(draft);
}

bool is_ai_sdk_event(Value event) {
  return std::ranges::contains(ai_sdk_part_types, fields::get_string(event, "type"));
}

std::unique_ptr<EventReader> make_ai_sdk_reader(ResponseDraft& draft) { return std::make_unique<AiSdkReader>(draft); }

}  // namespace gatelang::runtime::providers
