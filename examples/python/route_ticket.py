"""route_ticket.py MESSAGE: routes a support ticket with the cheapest model that gets it right.

The client reads OPENAI_API_KEY and OPENAI_BASE_URL. The models and their prices are in ../ladder/ticket.guard.
"""

import sys
from pathlib import Path

import gatelang
import openai
from openai.types.chat import ChatCompletion

guard = gatelang.load(Path(__file__).parent.parent / "ladder" / "ticket.guard").guard("ticket")
ladder = gatelang.Ladder(guard)
schema = guard.export("openai").schema
# The ladder does the retrying, so that every call is on the receipt.
client = openai.OpenAI(max_retries=0, timeout=30)


def route(message: str) -> gatelang.Climbed:
    def ask(call: gatelang.Call) -> ChatCompletion:
        return client.chat.completions.create(
            model=call.model,
            messages=[
                {"role": "system", "content": f"Route this support ticket. {call.correction}"},
                {"role": "user", "content": message},
            ],
            response_format={
                "type": "json_schema",
                "json_schema": {"name": "ticket", "strict": True, "schema": schema},
            },
        )

    return ladder.run(ask)


if __name__ == "__main__":
    result, receipt = route(" ".join(sys.argv[1:]))
    for attempt in receipt.attempts:
        print(f"{attempt.call.model}, {attempt.call.reason}: {attempt.code or attempt.outcome}")
    print(f"{result.outcome} {result.value}, spent {receipt.spent}, charged {receipt.charged}")
