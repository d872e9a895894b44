"""A small guard, and answers that produce each outcome."""

import json

from harness import CommandTest

TICKET = """\
set Priority { low, high }

guard ticket v2 {
  output {
    title:    string
    priority: Priority else "low"
    hours:    int in 1..40
    tags?:    [string size 1..5]

    rule urgent_is_short: priority != "high" || hours <= 8
  }
}

guard lenient v1 {
  output { hours: int }
  on failure degrade { hours: 0 }
}
"""

PICK = """\
given products: [{ id: string, name: string }]

guard pick v1 {
  output {
    id: ref products by id as product
    name = product.name
  }
}
"""
PRODUCTS = {"products": [{"id": "p1", "name": "Kettle"}]}

# An escape sequence, a C1 control and a bidirectional override.
CONTROLS = "\x1b[2J\u009b\u202e"


def ticket(**changes):
    return json.dumps({"title": "Fix the door", "priority": "low", "hours": 3, **changes}, ensure_ascii=False)


CLEAN = ticket()
COERCED = ticket(hours="3")
BREAKS_RULE = ticket(priority="high", hours=20)
CUT = CLEAN[:20]


def chat_response(text, finish_reason="stop", **message):
    return {
        "object": "chat.completion",
        "model": "small-1",
        "choices": [{"finish_reason": finish_reason, "message": {"role": "assistant", "content": text, **message}}],
        "usage": {"prompt_tokens": 1000, "completion_tokens": 200},
    }


def tool_response(**arguments_by_tool):
    calls = [{"function": {"name": name, "arguments": text}} for name, text in arguments_by_tool.items()]
    return chat_response(None, "tool_calls", tool_calls=calls)


class SampleTest(CommandTest):
    def setUp(self):
        super().setUp()
        self.write("ticket.guard", TICKET)
        self.write("pick.guard", PICK)
        self.write("products.json", PRODUCTS)

    def assert_no_controls(self, text):
        self.assertEqual([character for character in "\x1b\u009b\u202e" if character in text], [])
