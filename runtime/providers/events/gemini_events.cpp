// The chunks of Gemini's streamGenerateContent, and the events of its Interactions API.

#include <algorithm>
#include <charconv>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>

#include "json/accessors.hpp"
#include "json/reader.hpp"
#include "providers/call_failure.hpp"
#include "providers/events/event_formats.hpp"
#include "providers/members.hpp"
#include "providers/providers.hpp"

namespace gatelang::runtime::providers {
namespace {

/// Returns the value at a JSON path such as `$.items[0]['unit price']`, and adds what is missing on the way. Returns
/// null if `path` has any other syntax, or is too deep.
DraftValue* resolve_json_path(DraftValue& root, std::string_view path) {
  if (!path.starts_with('$')) return nullptr;
  path.remove_prefix(1);
  DraftValue* value = &root;
  for (std::size_t depth = 0; !path.empty(); ++depth) {
    if (depth == JsonReader::default_max_depth) return nullptr;
    std::size_t end = 0;
    if (path.front() == '.') {
      end = std::min(path.find_first_of(".[", 1), path.size());
      value = &(*value)[path.substr(1, end - 1)];
    } else if (path.starts_with("['") || path.starts_with("[\"")) {
      const std::size_t quote = path.find(path[1], 2);
      if (quote == path.npos || ascii::get_byte(path, quote + 1) != ']' || path.substr(0, quote).contains('\\'))
        return nullptr;
      value = &(*value)[path.substr(2, quote - 2)];
      end = quote + 2;
    } else {
      std::uint32_t index = 0;
      const auto parsed = std::from_chars(path.data() + 1, path.data() + path.size(), index);
      end = static_cast<std::size_t>(parsed.ptr - path.data()) + 1;
      // A gap in a list would shift the elements after it.
      if (path.front() != '[' || parsed.ec != std::errc() || ascii::get_byte(path, end - 1) != ']' ||
          index > value->get_last_index() + 1)
        return nullptr;
      value = &value->get_item(index);
    }
    path.remove_prefix(end);
  }
  return value == &root ? nullptr : value;
}

bool will_continue(Value source) { return get_member(source, "will_continue").is_identical(Value::boolean(true)); }

class GeminiReader : public EventReader {
 public:
  explicit GeminiReader(ResponseDraft& draft) : EventReader(draft) { body_["usageMetadata"].set_json("{}"); }

  void read_event(Value event) override {
    body_.set_member("modelVersion", get_member(event, "model_version"));
    // Vertex sends `usageMetadata` without counts in every chunk but the last.
    body_["usageMetadata"].merge_members(get_member(event, "usage_metadata"));
    if (const Value reason = get_nested_member(event, "prompt_feedback.block_reason"); !reason.is_null_or_absent()) {
      body_["promptFeedback"].set_member("blockReason", reason);
      if (!draft_.failure) draft_.failure = make_call_failure(FailureCode::filtered, {}, draft_.arena);
    }
    for (const Value candidate : fields::get_items(event, "candidates")) read_candidate(candidate);
    draft_.is_complete = shown_index_ && open_candidates_.empty();
  }

 private:
  void read_candidate(Value source) {
    const std::int64_t index = get_index(source, "index");
    if (!shown_index_) shown_index_ = index;
    DraftValue& candidate = body_["candidates"].get_item(index);
    if (candidate.is_null()) open_candidates_.insert(index);
    // The text and the thoughts are each joined in one part, and the calls follow them.
    DraftValue& parts = candidate["content"]["parts"];
    DraftValue& thoughts = parts.get_item(0);
    DraftValue& answer = parts.get_item(1);
    if (thoughts.is_null()) thoughts["thought"].set_json("true");
    for (const Value part : fields::get_items(source.find("content"), "parts")) {
      const bool is_thought = fields::is_true(part, "thought");
      if (!is_thought && index == shown_index_) {
        draft_.append_answer_text(answer["text"], part.find("text"));
      } else {
        draft_.append_hidden_text((is_thought ? thoughts : answer)["text"], part.find("text"));
      }
      if (const Value call = get_member(part, "function_call"); call.is(Kind::object)) read_call(call, parts, index);
    }
    const std::string_view reason = get_string(source, "finish_reason");
    if (reason.empty() || reason == "FINISH_REASON_UNSPECIFIED") return;
    ResponseDraft::set_stop_reason(candidate, "finishReason", reason);
    if (reason != "CONTINUATION") open_candidates_.erase(index);
  }

  void read_call(Value source, DraftValue& parts, std::int64_t candidate_index) {
    DraftValue*& open_call = open_calls_[candidate_index];
    const std::string_view name = fields::get_string(source, "name");
    if (open_call == nullptr || (!name.empty() && name != open_call->get_text("name"))) {
      open_call = &parts.append_item()["functionCall"];
      (*open_call)["args"].set_json("{}");
    }
    DraftValue& call = *open_call;
    for (const std::string_view key : {"id", "name"}) {
      if (!fields::get_string(source, key).empty()) call.set_member(key, source.find(key));
    }
    // An empty object must not erase what `partialArgs` have built.
    if (const Value arguments = source.find("args"); !arguments.is(Kind::object) || arguments.size() > 0)
      call.set_member("args", arguments);
    for (const Value argument : get_items(source, "partial_args")) read_partial_argument(argument, call);
    call["willContinue"].set_value(Value::boolean(will_continue(source)));
    if (will_continue(source)) return;
    open_call = nullptr;
    if (candidate_index == shown_index_)
      draft_.add_assembled_call(call["args"], {call.get_text("id"), call.get_text("name"), Value()});
  }

  void read_partial_argument(Value source, DraftValue& call) {
    const std::string_view path = get_string(source, "json_path");
    DraftValue* target = resolve_json_path(call["args"], path);
    // A response that still has `partialArgs` is `unfinished`.
    if (target == nullptr) return call["partialArgs"].set_json("[{}]");
    if (const Value text = get_member(source, "string_value"); text.is(Kind::string)) {
      target->append_text(text.text());
    } else if (const Value number = get_member(source, "number_value"); !number.is_null_or_absent()) {
      target->set_value(number);
    } else if (const Value flag = get_member(source, "bool_value"); !flag.is_null_or_absent()) {
      target->set_value(flag);
    }
  }

  std::optional<std::int64_t> shown_index_;
  /// The candidates that have no finish reason yet.
  std::set<std::int64_t> open_candidates_;
  /// The call of each candidate that will continue, or null.
  std::map<std::int64_t, DraftValue*> open_calls_;
};

class InteractionReader : public EventReader {
 public:
  explicit InteractionReader(ResponseDraft& draft) : EventReader(draft) {
    body_["object"].set_text("interaction");
    body_["status"].set_text("in_progress");
  }

  void read_event(Value event) override {
    if (draft_.is_complete) return;
    const std::string_view type = get_string(event, "event_type");
    const Value interaction = event.find("interaction");
    body_.set_member("model", interaction.find("model"));
    for (const Value source : {event, interaction}) body_.set_member("usage", source.find("usage"));
    const std::int64_t index = get_index(event, "index");
    if (type == "step.start") {
      start_step(index, event.find("step"));
    } else if (type == "step.delta") {
      read_delta(index, event.find("delta"));
    } else if (type == "interaction.completed") {
      draft_.is_complete = true;
      body_["status"].set_text(fields::get_string(interaction, "status"));
      body_.set_member("errors", interaction.find("errors"));
      if (!fields::get_items(interaction, "steps").empty()) body_.set_member("steps", interaction.find("steps"));
    }
  }

 private:
  void start_step(std::int64_t index, Value source) {
    DraftValue& step = body_["steps"].get_item(index);
    if (!step.is_null()) return;
    step.merge_members(source);
    const std::string_view type = fields::get_string(source, "type");
    if (type == "model_output") {
      // The answer is the last run of these steps.
      if (std::exchange(starts_run_, false)) draft_.discard_text();
      step["content"].clear();
      for (const Value part : fields::get_items(source, "content")) read_delta(index, part);
    } else if (type != "thought") {
      starts_run_ = true;
    }
    if (type != "function_call") return;
    draft_.start_call(step["arguments"],
                      {fields::get_string(source, "id"), fields::get_string(source, "name"), Value()});
  }

  void read_delta(std::int64_t index, Value delta) {
    DraftValue& step = body_["steps"].get_item(index);
    const std::string_view type = fields::get_string(delta, "type");
    if (type == "text") {
      if (step.is_null()) step["type"].set_text("model_output");
      if (step.get_text("type") == "model_output")
        draft_.append_answer_text(step["content"], delta.find("text"), {index, 0});
    } else if (type == "arguments_delta") {
      draft_.append_arguments(step["arguments"], delta.find("arguments"));
    } else if (type == "thought_summary") {
      draft_.append_hidden_text(step["thinking"], delta.find("content").find("text"));
    }
  }

  bool starts_run_ = false;
};

}  // namespace

bool is_gemini_event(Value event) {
  return event.find("candidates").is(Kind::list) || (is_gemini(event) && !has_member(event, "response_metadata"));
}

std::unique_ptr<EventReader> make_gemini_reader(ResponseDraft& draft) { return std::make_unique<GeminiReader>(draft); }

bool is_interaction_event(Value event) {
  const std::string_view type = get_string(event, "event_type");
  return type.starts_with("interaction.") || type.starts_with("step.");
}

std::unique_ptr<EventReader> make_interaction_reader(ResponseDraft& draft) {
  return std::make_unique<InteractionReader>(draft);
}

}  // namespace gatelang::runtime::providers
