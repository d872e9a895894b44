#pragma once

// To add a format, write its `is_…_event` and `make_…_reader` functions and add a row to the table in
// event_assembler.cpp.

#include <memory>

#include "providers/events/response_draft.hpp"

namespace gatelang::runtime::providers {

/// Writes the events of one stream into a draft, which at any time has a shape that `read_response` recognizes. Until
/// the terminal event, that response is `unfinished`. Unknown events are skipped.
class EventReader {
 public:
  explicit EventReader(ResponseDraft& draft) : draft_(draft), body_(draft.body) {}
  virtual ~EventReader() = default;

  virtual void read_event(Value event) = 0;

 protected:
  ResponseDraft& draft_;
  DraftValue& body_;
};

bool is_chat_event(Value event);
std::unique_ptr<EventReader> make_chat_reader(ResponseDraft& draft);

bool is_ollama_event(Value event);
std::unique_ptr<EventReader> make_ollama_reader(ResponseDraft& draft);

bool is_responses_event(Value event);
std::unique_ptr<EventReader> make_responses_reader(ResponseDraft& draft);

bool is_anthropic_event(Value event);
std::unique_ptr<EventReader> make_anthropic_reader(ResponseDraft& draft);

bool is_bedrock_event(Value event);
std::unique_ptr<EventReader> make_bedrock_reader(ResponseDraft& draft);

bool is_gemini_event(Value event);
std::unique_ptr<EventReader> make_gemini_reader(ResponseDraft& draft);

bool is_interaction_event(Value event);
std::unique_ptr<EventReader> make_interaction_reader(ResponseDraft& draft);

bool is_langchain_event(Value event);
std::unique_ptr<EventReader> make_langchain_reader(ResponseDraft& draft);

bool is_ai_sdk_event(Value event);
std::unique_ptr<EventReader> make_ai_sdk_reader(ResponseDraft& draft);

}  // namespace gatelang::runtime::providers
