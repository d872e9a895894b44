"""Runs each agent framework behind one interface, so that the adapters share their tests."""

import asyncio
import json
import os
from contextlib import ExitStack, contextmanager

import agents
import openai
import pydantic_ai
import pytest
from gatelang import langchain as langchain_adapter
from gatelang import openai_agents as agents_adapter
from gatelang import pydantic_ai as pydantic_ai_adapter
from langchain.agents import create_agent
from langchain.agents.structured_output import ProviderStrategy, ToolStrategy
from langchain_core.messages import AIMessage
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.providers.openai import OpenAIProvider
from support import serve_mock_provider

os.environ |= {"LANGSMITH_TRACING": "false", "LANGCHAIN_TRACING_V2": "false", "no_proxy": "127.0.0.1"}
agents.set_tracing_disabled(True)


def make_client(url):
    return openai.AsyncOpenAI(base_url=url, api_key="unused", max_retries=0)


def make_guards(adapter, guard, policy, options):
    output_guards = [adapter.GuardOutput(guard, **options)] if guard else []
    return output_guards + ([adapter.GuardTools(policy, given=options.get("given"))] if policy else [])


class PydanticAiDriver:
    """After `run` or `resume`, `output` is the final output, and `pending` has the arguments that await approval."""

    def __init__(
        self, url, is_streamed, guard=None, output_type=None, uses_output_tool=False, policy=None, tools=(), **options
    ):
        self.is_streamed = is_streamed
        if output_type and not uses_output_tool:
            output_type = pydantic_ai.NativeOutput(output_type)
        elif output_type:
            output_type = pydantic_ai.ToolOutput(output_type, name=output_type.__name__)
        self.agent = pydantic_ai.Agent(
            OpenAIChatModel("m", provider=OpenAIProvider(openai_client=make_client(url))),
            output_type=output_type or [str, pydantic_ai.DeferredToolRequests],
            tools=tools,
            capabilities=make_guards(pydantic_ai_adapter, guard, policy, options),
        )

    def run(self, prompt="Go.", **options):
        async def consume_events(context, events):
            async for _ in events:
                pass

        self.result = self.agent.run_sync(
            prompt, event_stream_handler=consume_events if self.is_streamed else None, **options
        )
        self.output = self.result.output
        self.pending = [call.args_as_dict() for call in getattr(self.output, "approvals", [])]

    async def stream(self, events, deltas):
        """Appends each event that a consumer receives, and the answer's text in it. Returns the final output."""
        async with self.agent.run_stream_events("Go.") as stream:
            async for event in stream:
                if isinstance(event, pydantic_ai.AgentRunResultEvent):
                    return event.result.output
                events.append(event)
                if isinstance(event, pydantic_ai.PartStartEvent):
                    deltas.append(getattr(event.part, "content", None) or getattr(event.part, "args", None) or "")
                elif isinstance(event, pydantic_ai.PartDeltaEvent):
                    deltas.append(getattr(event.delta, "content_delta", None) or event.delta.args_delta)

    def resume(self, is_approved):
        approvals = {call.tool_call_id: is_approved for call in self.output.approvals}
        history = pydantic_ai.ModelMessagesTypeAdapter.validate_json(self.result.all_messages_json())
        self.run(
            None, message_history=history, deferred_tool_results=pydantic_ai.DeferredToolResults(approvals=approvals)
        )


class LangChainDriver:
    def __init__(
        self, url, is_streamed, guard=None, output_type=None, uses_output_tool=False, policy=None, tools=(), **options
    ):
        self.is_streamed = is_streamed
        self.agent = create_agent(
            ChatOpenAI(model="m", base_url=url, api_key="unused", max_retries=0, streaming=is_streamed),
            tools=tools,
            response_format=output_type and (ToolStrategy if uses_output_tool else ProviderStrategy)(output_type),
            middleware=make_guards(langchain_adapter, guard, policy, options),
            checkpointer=InMemorySaver(),
        )

    def run(self, command=None):
        arguments = command or {"messages": "Go."}, {"configurable": {"thread_id": "1"}}
        state = asyncio.run(self.agent.ainvoke(*arguments)) if self.is_streamed else self.agent.invoke(*arguments)
        self.output = state.get("structured_response") or state["messages"][-1].content
        interrupts = state.get("__interrupt__", [])
        self.pending = [action["args"] for item in interrupts for action in item.value["action_requests"]]

    async def stream(self, events, deltas):
        arguments = {"messages": "Go."}, {"configurable": {"thread_id": "1"}}
        async for mode, event in self.agent.astream(*arguments, stream_mode=["messages", "values"]):
            events.append(event)
            if mode == "values":
                state = event
            elif isinstance(message := event[0], AIMessage):
                deltas.append(message.text + "".join(call["args"] for call in getattr(message, "tool_call_chunks", [])))
        return state.get("structured_response") or state["messages"][-1].content

    def resume(self, is_approved):
        self.run(Command(resume={"decisions": [{"type": "approve" if is_approved else "reject"}] * len(self.pending)}))


class OpenAiAgentsDriver:
    def __init__(self, url, is_streamed, guard=None, output_type=None, policy=None, tools=(), **options):
        self.is_streamed = is_streamed
        model = agents.OpenAIChatCompletionsModel("m", make_client(url))
        tools = [tool if isinstance(tool, agents.FunctionTool) else agents.function_tool(tool) for tool in tools]
        self.agent = agents.Agent("support", model=model, output_type=output_type, tools=tools)
        if guard:
            agents_adapter.guard_output(self.agent, guard, **options)
        if policy:
            agents_adapter.guard_tools(self.agent, policy, given=options.get("given"))

    def run(self, is_approved=None):
        self.result = asyncio.run(self.run_async(is_approved))
        self.output = self.result.final_output
        self.pending = [json.loads(item.arguments) for item in self.result.interruptions]

    resume = run

    async def stream(self, events, deltas, **options):
        result = agents.Runner.run_streamed(self.agent, "Go.", **options)
        async for event in result.stream_events():
            if event.type == "run_item_stream_event":
                events.append(event.item.raw_item)
            elif event.type == "raw_response_event":
                events.append(event.data)
                if event.data.type == "response.output_text.delta":
                    deltas.append(event.data.delta)
        return result.final_output

    async def run_async(self, is_approved):
        state = "Go."
        if is_approved is not None:
            state = await agents.RunState.from_string(self.agent, self.result.to_state().to_string())
            for item in state.get_interruptions():
                (state.approve if is_approved else state.reject)(item)
        if not self.is_streamed:
            return await agents.Runner.run(self.agent, state)
        result = agents.Runner.run_streamed(self.agent, state)
        async for _ in result.stream_events():
            pass
        return result


DRIVERS = [PydanticAiDriver, LangChainDriver, OpenAiAgentsDriver]


@contextmanager
def make_driver_factory(is_streamed):
    """Yields a function that makes a driver, whose `requests` are those that its mock provider receives."""
    with ExitStack() as stack:

        def start(driver_class, *script, **options):
            url, requests = stack.enter_context(serve_mock_provider(*script))
            driver = driver_class(url, is_streamed, **options)
            driver.url, driver.requests = url, requests
            return driver

        yield start


@pytest.fixture(params=[False, True], ids=["complete", "streamed"])
def start_driver(request):
    with make_driver_factory(request.param) as start:
        yield start


@pytest.fixture
def start_streamed_driver():
    with make_driver_factory(True) as start:
        yield start
