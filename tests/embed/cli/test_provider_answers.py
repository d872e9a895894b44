"""A response whose text and tool call may both hold the answer."""

import json

from samples import SampleTest


class TextBesideCall(SampleTest):
    def check_response(self, text, arguments, *options, output="{ count: int }", status):
        self.write("count.guard", f"guard count v1 {{ output {output} }}")
        call = {"id": "1", "type": "function", "function": {"name": "save", "arguments": arguments}}
        message = {"role": "assistant", "content": text, "tool_calls": [call]}
        response = json.dumps({"choices": [{"finish_reason": "tool_calls", "message": message}]})
        return self.gatelang(
            "check", "count.guard", "--json", "--response", *options, stdin=response, status=status
        ).json()

    def test_different_answers_are_ambiguous(self):
        for arguments in '{"count": 8}', {"count": 8}, '{"count": 8':
            with self.subTest(arguments):
                result = self.check_response('Maybe {"count": 3}', arguments, status=1)
                self.assertEqual((result["code"], result["retry"]), ("ambiguous", True))

    def test_equal_or_unrelated_arguments_are_ignored(self):
        for arguments in '{"count":3}', {"count": 3}, '{"query": "tea"}', "{}", "":
            with self.subTest(arguments):
                self.assertEqual(self.check_response('{"count": 3}', arguments, status=0)["value"], {"count": 3})

    def test_a_named_tool_selects_its_call(self):
        result = self.check_response('{"count": 3}', '{"count": 8}', "--tool", "save", status=0)
        self.assertEqual(result["value"], {"count": 8})

    def test_a_text_output_selects_the_text(self):
        self.assertEqual(self.check_response("Saving.", '{"count": 8}', output="text", status=0)["value"], "Saving.")
