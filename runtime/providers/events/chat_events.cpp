// The chunks of OpenAI Chat Completions, legacy completions and compatible servers, and the lines of Ollama.

#include <map>
#include <optional>
#include <set>
#include <string>

#include "json/accessors.hpp"
#include "json/writer.hpp"
#include "providers/events/event_formats.hpp"
#include "providers/members.hpp"

namespace gatelang::runtime::providers {
namespace {

void append_chat_reasoning(Value delta, DraftValue& message, ResponseDraft& draft) {
  for (const std::string_view key : {"reasoning_content", "reasoning", "thinking"}) {
    if (const Value text = get_member(delta, key); text.is(Kind::string)) draft.append_hidden_text(message[key], text);
  }
}

class ChatReader : public EventReader {
 public:
  explicit ChatReader(ResponseDraft& draft) : EventReader(draft) { body_["object"].set_text("chat.completion"); }

  void read_event(Value event) override {
    // Azure's first chunk has an empty model.
    if (const std::string_view model = fields::get_string(event, "model"); !model.empty())
      body_["model"].set_text(model);
    for (const Value choice : fields::get_items(event, "choices")) read_choice(choice);
    const Value groq = get_member(event, "x_groq");
    body_.set_member("usage", groq.find("usage"));
    body_.set_member("usage", event.find("usage"));
    if (!fields::get_string(groq, "error").empty()) draft_.record_error(body_, groq.find("error"));
    draft_.is_complete = shown_index_ && open_choices_.empty();
  }

 private:
  void read_choice(Value source) {
    const std::int64_t index = get_index(source, "index");
    if (!shown_index_) shown_index_ = index;
    DraftValue& choice = body_["choices"].get_item(index);
    if (choice.is_null()) open_choices_.insert(index);
    DraftValue& message = choice["message"];
    if (message.is_null()) message["role"].set_text("assistant");

    const Value delta = source.find("delta");
    const Value refusal = delta.find("refusal");
    draft_.record_refusal(refusal);
    if (refusal.is(Kind::string)) draft_.append_hidden_text(message["refusal"], refusal);
    append_chat_reasoning(delta, message, draft_);
    const Value content = delta.is(Kind::object) ? delta.find("content") : source.find("text");
    append_content(content, message, index);
    for (const Value part : fields::get_items(content)) read_content_part(part, message, index);
    for (const Value call : get_items(delta, "tool_calls")) read_call(call, message, index);
    if (const Value legacy = get_member(delta, "function_call"); legacy.is(Kind::object))
      read_function(legacy, message["function_call"], message["function_call"]["id"], ToolCallKind::function, index);

    draft_.record_error(choice, source.find("error"));
    body_.set_member("usage", source.find("usage"));
    if (const Value extras = get_member(source, "provider_specific_fields"); has_member(extras, "native_finish_reason"))
      choice.set_member("provider_specific_fields", extras);
    choice.set_member("native_finish_reason", get_member(source, "native_finish_reason"));
    const std::string_view reason = get_string(source, "finish_reason");
    ResponseDraft::set_stop_reason(choice, "finish_reason", reason);
    if (!reason.empty()) open_choices_.erase(index);
  }

  void append_content(Value text, DraftValue& message, std::int64_t choice_index) {
    if (!text.is(Kind::string)) return;
    if (choice_index == shown_index_) return draft_.append_answer_text(message["content"], text);
    draft_.append_hidden_text(message["content"], text);
  }

  /// Mistral's content may be a list of parts.
  void read_content_part(Value part, DraftValue& message, std::int64_t choice_index) {
    if (fields::get_string(part, "type") == "text") append_content(part.find("text"), message, choice_index);
    for (const Value thought : fields::get_items(part, "thinking"))
      draft_.append_hidden_text(message["thinking"], thought.find("text"));
  }

  void read_call(Value source, DraftValue& message, std::int64_t choice_index) {
    const bool is_custom = !fields::has_member(source, "function") && fields::has_member(source, "custom");
    const std::string_view function_key = is_custom ? "custom" : "function";
    const Value function = source.find(function_key);
    const std::string_view id = fields::get_string(source, "id");
    DraftValue& calls = message["tool_calls"];
    // Some servers give every call the same index, or none. A name with another id then starts a new call.
    DraftValue*& call = current_calls_[{choice_index, get_index(source, "index", -1)}];
    if (call == nullptr) {
      const std::int64_t index = get_index(source, "index", calls.get_last_index() + 1);
      call = calls.get_item(index).is_null() ? &calls.get_item(index) : &calls.append_item();
    } else if (!fields::get_string(function, "name").empty() && !id.empty() && !call->get_text("id").empty() &&
               id != call->get_text("id")) {
      call = &calls.append_item();
    }
    if (call->get_text("id").empty()) (*call)["id"].set_text(id);
    if (!function.is(Kind::object)) return;
    const ToolCallKind kind = is_custom ? ToolCallKind::custom : ToolCallKind::function;
    read_function(function, (*call)[function_key], (*call)["id"], kind, choice_index);
  }

  void read_function(Value source, DraftValue& function, const DraftValue& id, ToolCallKind kind,
                     std::int64_t choice_index) {
    // A name may arrive in fragments, or be repeated in every chunk.
    DraftValue& name = function["name"];
    if (const std::string_view part = fields::get_string(source, "name"); part != name.get_text())
      name.append_text(part);
    DraftValue& arguments = function["arguments"];
    if (arguments.is_null()) {
      arguments.set_text("");
      if (choice_index == shown_index_) draft_.defer_call(arguments, id, name, kind);
    }
    const Value fragment = fields::find_first_member(source, "arguments", "input");
    if (fragment.is_null_or_absent() || fragment.is(Kind::string)) return draft_.append_arguments(arguments, fragment);
    // Mistral sends the arguments as an object.
    std::string json;
    write_json(json, fragment);
    draft_.append_arguments(arguments, Value::string(json));
  }

  std::optional<std::int64_t> shown_index_;
  /// The choices that have no finish reason yet.
  std::set<std::int64_t> open_choices_;
  /// By the index of the choice and of the call.
  std::map<std::pair<std::int64_t, std::int64_t>, DraftValue*> current_calls_;
};

class OllamaReader : public EventReader {
 public:
  explicit OllamaReader(ResponseDraft& draft) : EventReader(draft) {
    body_["message"]["role"].set_text("assistant");
    body_["done"].set_json("false");
  }

  void read_event(Value event) override {
    if (!is_ollama_event(event)) return;
    DraftValue& message = body_["message"];
    for (const Value source : {event, event.find("message")}) append_chat_reasoning(source, message, draft_);
    draft_.append_answer_text(message["content"], event.find("response"));
    draft_.append_answer_text(message["content"], event.find("message").find("content"));
    for (const Value source : get_items(event.find("message"), "tool_calls")) {
      const Value function = source.find("function");
      DraftValue& call = message["tool_calls"].append_item();
      call.set_member("id", source.find("id"));
      call["function"].set_member("name", function.find("name"));
      draft_.add_whole_call(
          call["function"]["arguments"],
          {fields::get_string(source, "id"), fields::get_string(function, "name"), function.find("arguments")});
    }
    for (const std::string_view key : {"model", "prompt_eval_count", "eval_count"})
      body_.set_member(key, get_member(event, key));
    ResponseDraft::set_stop_reason(body_, "done_reason", get_string(event, "done_reason"));
    draft_.is_complete = fields::is_true(event, "done");
    body_["done"].set_value(Value::boolean(draft_.is_complete));
  }
};

}  // namespace

bool is_chat_event(Value event) {
  if (!event.find("choices").is(Kind::list)) return false;
  const Value choice = fields::get_first_item(event, "choices");
  return fields::has_member(choice, "delta") || !fields::has_member(choice, "message");
}

std::unique_ptr<EventReader> make_chat_reader(ResponseDraft& draft) { return std::make_unique<ChatReader>(draft); }

bool is_ollama_event(Value event) { return has_key(event, "done"); }

std::unique_ptr<EventReader> make_ollama_reader(ResponseDraft& draft) { return std::make_unique<OllamaReader>(draft); }

}  // namespace gatelang::runtime::providers
