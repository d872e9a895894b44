"""Builds each provider's events for an answer, with the whole response that they assemble to."""

from dataclasses import dataclass

MODEL = "m"
TOOL = "save"


@dataclass
class Call:
    events: list
    response: dict
    # The number of events up to and including the terminal one.
    complete_count: int


def split_text(text, size=7):
    return [text[start : start + size] for start in range(0, len(text), size)]


def make_chat_chunk(delta, reason=None, index=0):
    return {"model": MODEL, "choices": [{"index": index, "delta": delta, "finish_reason": reason}]}


def build_chat(text, is_tool):
    usage = {"prompt_tokens": 100, "completion_tokens": 20, "prompt_tokens_details": {"cached_tokens": 30}}
    call = {"index": 0, "id": "c1", "function": {"name": TOOL, "arguments": ""}}
    reason = "tool_calls" if is_tool else "stop"
    events = [make_chat_chunk({"reasoning_content": "THOUGHT", "tool_calls": [call] if is_tool else None})]
    for part in split_text(text):
        fragment = {"tool_calls": [{"index": 0, "function": {"arguments": part}}]}
        events.append(make_chat_chunk(fragment if is_tool else {"content": part}))
    events += [make_chat_chunk({}, reason), make_chat_chunk({}), {"choices": [], "usage": usage}]
    message = (
        {"tool_calls": [{**call, "function": {"name": TOOL, "arguments": text}}]} if is_tool else {"content": text}
    )
    response = {"model": MODEL, "choices": [{"message": message, "finish_reason": reason}], "usage": usage}
    return Call(events, response, len(events) - 2)


def build_responses(text, is_tool):
    commentary = {"type": "message", "phase": "commentary", "content": []}
    item = {"type": "function_call", "call_id": "c1", "name": TOOL} if is_tool else {"type": "message"}
    content = {"arguments": text} if is_tool else {"content": [{"type": "output_text", "text": text}]}
    delta_type = "response.function_call_arguments.delta" if is_tool else "response.output_text.delta"
    usage = {"input_tokens": 100, "output_tokens": 20}
    response = {"object": "response", "model": MODEL, "status": "completed", "usage": usage}
    events = [
        {"type": "response.created", "response": {**response, "status": "in_progress", "usage": None}},
        {"type": "response.output_item.added", "output_index": 0, "item": commentary},
        {"type": "response.output_text.delta", "output_index": 0, "content_index": 0, "delta": "THOUGHT"},
        {"type": "response.output_item.added", "output_index": 1, "item": {**item, "status": "in_progress"}},
        *({"type": delta_type, "output_index": 1, "content_index": 0, "delta": part} for part in split_text(text)),
        {"type": "response.completed", "response": {**response, "output": []}},
    ]
    return Call(events, {**response, "output": [{**item, **content}]}, len(events))


def build_anthropic(text, is_tool):
    block = {"type": "tool_use", "id": "c1", "name": TOOL, "input": {}} if is_tool else {"type": "text", "text": ""}
    delta_type, key = ("input_json_delta", "partial_json") if is_tool else ("text_delta", "text")
    reason = "tool_use" if is_tool else "end_turn"
    usage = {"input_tokens": 70, "cache_read_input_tokens": 30, "output_tokens": 1}
    message = {"type": "message", "model": MODEL, "content": [], "stop_reason": None, "usage": usage}
    deltas = [{"type": delta_type, key: part} for part in split_text(text)]
    events = [
        {"type": "ping"},
        {"type": "message_start", "message": message},
        {"type": "content_block_start", "index": 0, "content_block": {"type": "thinking", "thinking": ""}},
        {"type": "content_block_delta", "index": 0, "delta": {"type": "thinking_delta", "thinking": "THOUGHT"}},
        {"type": "content_block_start", "index": 1, "content_block": block},
        *({"type": "content_block_delta", "index": 1, "delta": delta} for delta in deltas),
        {"type": "content_block_stop", "index": 1},
        {
            "type": "message_delta",
            "delta": {"stop_reason": reason},
            "usage": {"input_tokens": None, "output_tokens": 20},
        },
        {"type": "message_stop"},
    ]
    content = [{**block, "input" if is_tool else "text": text}]
    response = {**message, "content": content, "stop_reason": reason, "usage": {**usage, "output_tokens": 20}}
    return Call(events, response, len(events))


def build_bedrock(text, is_tool):
    call = {"toolUseId": "c1", "name": TOOL}
    reason, usage = "tool_use" if is_tool else "end_turn", {"inputTokens": 100, "outputTokens": 20}
    deltas = [{"toolUse": {"input": part}} if is_tool else {"text": part} for part in split_text(text)]
    events = [
        {"messageStart": {"role": "assistant"}},
        {"contentBlockDelta": {"contentBlockIndex": 0, "delta": {"reasoningContent": {"text": "THOUGHT"}}}},
        *([{"contentBlockStart": {"contentBlockIndex": 1, "start": {"toolUse": call}}}] if is_tool else []),
        *({"contentBlockDelta": {"contentBlockIndex": 1, "delta": delta}} for delta in deltas),
        {"messageStop": {"stopReason": reason}},
        {"metadata": {"usage": usage}},
    ]
    content = [{"toolUse": {**call, "input": text}} if is_tool else {"text": text}]
    return Call(
        events, {"output": {"message": {"content": content}}, "stopReason": reason, "usage": usage}, len(events) - 1
    )


def make_gemini_chunk(*parts, **candidate):
    return {"candidates": [{"content": {"parts": list(parts)}, **candidate}], "modelVersion": MODEL}


def build_gemini(text, is_tool):
    whole_part = {"functionCall": {"name": TOOL, "args": text}} if is_tool else {"text": text}
    usage = {"usageMetadata": {"promptTokenCount": 100, "candidatesTokenCount": 15, "thoughtsTokenCount": 5}}
    parts = [
        {"text": "THOUGHT", "thought": True},
        *([whole_part] if is_tool else [{"text": t} for t in split_text(text)]),
    ]
    events = [*map(make_gemini_chunk, parts), {**make_gemini_chunk(finishReason="STOP"), **usage}]
    return Call(events, {**make_gemini_chunk(whole_part, finishReason="STOP"), **usage}, len(events))


def build_interaction(text, is_tool):
    step = {"type": "function_call", "id": "c1", "name": TOOL} if is_tool else {"type": "model_output"}
    delta_type, key = ("arguments_delta", "arguments") if is_tool else ("text", "text")
    usage = {"total_input_tokens": 100, "total_output_tokens": 20}
    interaction = {"id": "i", "model": MODEL, "status": "requires_action" if is_tool else "completed", "usage": usage}
    events = [
        {"event_type": "interaction.created", "interaction": {"id": "i", "status": "in_progress"}},
        {"event_type": "step.start", "index": 0, "step": {"type": "thought"}},
        {"event_type": "step.delta", "index": 0, "delta": {"type": "thought_summary", "content": {"text": "THOUGHT"}}},
        {"event_type": "step.start", "index": 1, "step": step},
        *({"event_type": "step.delta", "index": 1, "delta": {"type": delta_type, key: t}} for t in split_text(text)),
        {"event_type": "interaction.completed", "interaction": interaction},
    ]
    content = {"arguments": text} if is_tool else {"content": [{"type": "text", "text": text}]}
    return Call(events, {**interaction, "steps": [{**step, **content}]}, len(events))


def build_ollama(text, is_tool):
    message = {"tool_calls": [{"function": {"name": TOOL, "arguments": text}}]} if is_tool else {"content": text}
    messages = [{"thinking": "THOUGHT"}, *([message] if is_tool else [{"content": t} for t in split_text(text)])]
    end = {"model": MODEL, "done": True, "done_reason": "stop", "prompt_eval_count": 100, "eval_count": 20}
    events = [*({"message": item, "done": False} for item in messages), {**end, "message": {"content": ""}}]
    return Call(events, {**end, "message": message}, len(events))


def build_langchain(text, is_tool):
    metadata = {"model_name": MODEL, "stop_reason": "tool_use" if is_tool else "end_turn"}
    call = {"id": "c1", "name": TOOL, "index": 1}
    chunks = [
        {"content": [{"type": "thinking", "thinking": "THOUGHT", "index": 0}]},
        {"usage_metadata": {"input_tokens": 100, "output_tokens": 1}, "tool_call_chunks": [call] if is_tool else []},
        *({"tool_call_chunks": [{"index": 1, "args": t}]} if is_tool else {"content": t} for t in split_text(text)),
        {"response_metadata": metadata, "usage_metadata": {"input_tokens": 0, "output_tokens": 19}},
    ]
    content = {"tool_calls": [{**call, "args": text}]} if is_tool else {"content": text}
    usage = {"input_tokens": 100, "output_tokens": 20}
    response = {"type": "ai", **content, "response_metadata": metadata, "usage_metadata": usage}
    return Call([{"type": "AIMessageChunk", **chunk} for chunk in chunks], response, len(chunks))


def build_ai_sdk(text, is_tool):
    call = {"type": "tool-call", "toolCallId": "c1", "toolName": TOOL, "input": text}
    usage = {"inputTokens": {"total": 100}, "outputTokens": {"total": 20}}
    end = {"finishReason": {"unified": "tool-calls" if is_tool else "stop"}, "usage": usage}
    events = [
        {"type": "response-metadata", "modelId": MODEL},
        {"type": "reasoning-delta", "id": "c1", "delta": "THOUGHT"},
        {"type": "tool-input-start" if is_tool else "text-start", "id": "c1", "toolName": TOOL},
        *({"type": "tool-input-delta" if is_tool else "text-delta", "id": "c1", "delta": t} for t in split_text(text)),
        call if is_tool else {"type": "text-end", "id": "c1"},
        {"type": "finish", **end},
    ]
    content = [call if is_tool else {"type": "text", "text": text}]
    return Call(events, {"content": content, "response": {"modelId": MODEL}, **end}, len(events))


BUILDERS = [
    build_chat,
    build_responses,
    build_anthropic,
    build_bedrock,
    build_gemini,
    build_interaction,
    build_ollama,
    build_langchain,
    build_ai_sdk,
]
