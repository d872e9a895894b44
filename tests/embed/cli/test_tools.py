import json

from harness import ROOT, CommandTest

SCHEMA = {
    "type": "object",
    "properties": {"n": {"type": "integer", "maximum": 9}, "note": {"type": "string"}},
    "required": ["n"],
}
FUNCTION = {"name": "count", "parameters": SCHEMA}


def make_chat_response(*calls, finish="tool_calls"):
    tool_calls = [
        {"id": f"c{index}", "type": "function", "function": {"name": name, "arguments": arguments}}
        for index, (name, arguments) in enumerate(calls)
    ]
    return {"choices": [{"finish_reason": finish, "message": {"content": None, "tool_calls": tool_calls}}]}


def make_responses_api_response(*items):
    return {"object": "response", "status": "completed", "output": list(items)}


class ToolCalls(CommandTest):
    def check_calls(self, response, *options, tools=FUNCTION, status=None):
        definitions = self.write("tools.json", tools)
        run = self.gatelang("tools", definitions, "--json", *options, stdin=response, status=status)
        self.assertEqual(run.status, 0 if run.json()["ok"] else 1)
        return run.json()

    def get_outcomes(self, *arguments, **keywords):
        return [call["result"]["outcome"] for call in self.check_calls(*arguments, **keywords)["calls"]]

    def test_every_definition_format_has_the_same_outcomes(self):
        openapi = {"type": "OBJECT", "properties": {"n": {"type": "INTEGER", "maximum": 9}}, "required": ["n"]}
        for tools in [
            [{"type": "function", "function": FUNCTION}],
            {"model": "m", "tools": [{"type": "web_search"}, {"type": "function", **FUNCTION}]},
            [{"name": "count", "input_schema": SCHEMA}, {"type": "web_search_20250305", "name": "web_search"}],
            {"jsonrpc": "2.0", "result": {"tools": [{"name": "count", "inputSchema": SCHEMA}]}},
            [{"googleSearch": {}}, {"functionDeclarations": [{"name": "count", "parameters": openapi}]}],
            {"function_declarations": [{"name": "count", "parameters": None, "parameters_json_schema": SCHEMA}]},
            {"toolConfig": {"tools": [{"toolSpec": {"name": "count", "inputSchema": {"json": SCHEMA}}}]}},
            b"\xef\xbb\xbf" + json.dumps(FUNCTION, indent=1).replace("\n", "\r\n").encode(),
        ]:
            with self.subTest(tools):
                response = make_chat_response(("count", '{"n": 9}'), ("count", '{"n": 10}'), ("count", "{}"))
                self.assertEqual(self.get_outcomes(response, tools=tools), ["accepted", "rejected", "rejected"])

    def test_every_response_format_reports_call_id_and_name(self):
        parts = [{"functionCall": {"id": "c0", "name": "count", "args": {"n": 1}}}]
        use = {"type": "tool_use", "id": "c0", "name": "count", "input": {"n": 1}}
        call = {"type": "function_call", "call_id": "c0", "name": "count", "arguments": '{"n": 1}'}
        for response in [
            make_chat_response(("count", '{"n": 1}')),
            {"object": "response", "status": "completed", "output": [call]},
            {"type": "message", "stop_reason": "tool_use", "content": [{"type": "text", "text": "Sure."}, use]},
            {"candidates": [{"finishReason": "STOP", "content": {"parts": parts}}]},
        ]:
            with self.subTest(response):
                (call,) = self.check_calls(response, status=0)["calls"]
                self.assertEqual((call["id"], call["name"], call["result"]["value"]), ("c0", "count", {"n": 1}))

    def test_an_invalid_call_does_not_affect_the_others(self):
        response = make_chat_response(("cuont", "{}"), ("count", '{"n": 1'), ("count", '{"n": "2"}'))
        unknown, truncated, coerced = (call["result"] for call in self.check_calls(response, status=1)["calls"])
        self.assertEqual(
            (unknown["code"], truncated["code"], coerced["value"]), ("unknown_tool", "truncated", {"n": 2})
        )
        self.assertTrue(truncated["retry"])
        self.assertIn("did you mean `count`?", unknown["findings"][0]["message"])

    def test_a_failed_response_returns_no_calls(self):
        valid_call = ("count", '{"n": 1}')
        for response, options, gate in [
            (make_chat_response(valid_call, finish="length"), [], "call"),
            (make_chat_response(valid_call, finish="content_filter"), [], "call"),
            ({"error": {"message": "overloaded"}}, [], "call"),
            ("<html>", [], "call"),
            (make_chat_response(valid_call), ["--limit", "answer_bytes=50"], "limit"),
            (make_chat_response(*[valid_call] * 1001), [], "limit"),
        ]:
            with self.subTest(str(response)[:80]):
                checked = self.check_calls(response, *options, status=1)
                self.assertEqual((checked["failure"]["gate"], checked["calls"]), (gate, []))

    def test_a_text_only_response_is_ok(self):
        response = {"choices": [{"finish_reason": "stop", "message": {"content": "Done."}}]}
        self.assertEqual(self.check_calls(response), {"ok": True, "failure": None, "calls": []})

    def test_coercion_and_junk_can_be_turned_off(self):
        response = make_chat_response(
            ("count", '{"n": "1"}'), ("count", json.dumps({"n": 1, "note": "done</tool_call>"}))
        )
        self.assertEqual(self.get_outcomes(response), ["repaired", "rejected"])
        self.assertEqual(self.get_outcomes(response, "--exact", "--no-junk"), ["rejected", "accepted"])

    def test_a_tool_with_no_parameters_accepts_only_empty_arguments(self):
        calls = self.check_calls(
            make_chat_response(("now", "{}"), ("now", ""), ("now", '{"zone": 1}')), tools={"name": "now"}
        )["calls"]
        results = [(call["result"]["outcome"], call["result"]["value"]) for call in calls]
        self.assertEqual(results[:2], [("accepted", {}), ("repaired", {})])
        self.assertEqual(results[2], ("rejected", None))

    def test_an_invalid_definition_is_an_error_with_its_location(self):
        for tools, *phrases in [
            ("[", "not valid JSON"),
            ([], "no function"),
            ([FUNCTION, 3], "$[1]", "an object"),
            ([FUNCTION, FUNCTION], "the tool `count`", "the same name"),
            ({"tools": [{"parameters": SCHEMA}]}, "$.tools[0]", "`name`"),
            ({"name": "a", "params": SCHEMA}, "not `params`"),
            ({"name": "a", "inputSchema": {"type": "dict"}}, "the tool `a`", "/type"),
            ({"name": "a", "inputSchema": {"$ref": "tools.json"}}, "the tool `a`", "$ref"),
        ]:
            with self.subTest(tools):
                self.assert_error(["tools", self.write("tools.json", tools)], "tools.json", *phrases)

    def get_codes(self, *arguments, **keywords):
        return [call["result"].get("code") for call in self.check_calls(*arguments, **keywords)["calls"]]

    def test_an_unusable_definition_fails_only_its_own_calls(self):
        for unusable in [
            [{"name": "a", "inputSchema": {"type": "dict"}}],
            [{"name": "a", "inputSchema": {"def": {}, "kind": "object"}}],
            [{"name": "a", "params": SCHEMA}],
            [{"name": "a"}, {"name": "a"}],
        ]:
            with self.subTest(unusable):
                response = make_chat_response(("a", "{}"), ("count", '{"n": 1}'))
                self.assertEqual(self.get_codes(response, tools=[*unusable, FUNCTION]), ["bad_definition", None])

    def test_an_argument_is_never_dropped(self):
        options = {"type": "object", "properties": {"force": {"type": "boolean"}}}
        schema = {"type": "object", "properties": {"dry_run": {"type": "boolean"}, "options": options}}
        response = make_chat_response(
            ("purge", '{"dryRun": true}'),
            ("purge", '{"dry_rum": true}'),
            ("purge", '{"dry_run": true, "mood": 1}'),
            ("purge", '{"arguments": {"dry_run": true}}'),
            ("purge", '{"options": {"force": true, "recursive": true}}'),
        )
        for closed in [{}, {"additionalProperties": False}]:
            checked = self.check_calls(response, tools={"name": "purge", "inputSchema": schema | closed})
            coerced, *undeclared = (call["result"] for call in checked["calls"])
            self.assertEqual(coerced["value"], {"dry_run": True})
            self.assertEqual([result["code"] for result in undeclared], ["unknown_key"] * 4)
            self.assertIn("dry_run", undeclared[0]["findings"][0]["message"])
        tool = {"name": "purge", "inputSchema": schema | {"additionalProperties": True}}
        self.assertEqual(
            self.check_calls(response, tools=tool)["calls"][2]["result"]["value"], {"dry_run": True, "mood": 1}
        )

    def test_code_paths_and_delimiters_are_not_junk(self):
        notes = [".", ",", "../src", '"a": 1,\n"b": 2', "TODO: {name}", "}\n}\n}\n}\n}\n}\n}\n}\n}\n}"]
        response = make_chat_response(*(("count", json.dumps({"n": 1, "note": note})) for note in notes))
        self.assertEqual(self.get_outcomes(response), ["accepted"] * len(notes))

    def test_a_call_matches_by_namespace_and_name(self):
        tools = [{"type": "namespace", "name": "crm", "tools": [{"type": "function", **FUNCTION}]}]
        call = {"type": "function_call", "name": "count", "arguments": '{"n": 1}'}
        checked = self.check_calls(
            make_responses_api_response(call | {"namespace": "crm"}, call | {"namespace": "billing"}, call), tools=tools
        )
        self.assertEqual([call["result"]["ok"] for call in checked["calls"]], [True, False, False])
        self.assertEqual(checked["calls"][0]["namespace"], "crm")

    def test_a_custom_tool_takes_its_text_unchanged(self):
        texts = ["SELECT 1", '{"n": 1}', "```\nls\n```", ""]
        response = make_responses_api_response(
            *({"type": "custom_tool_call", "name": "run", "input": text} for text in texts)
        )
        for tool in [{"type": "custom", "name": "run"}, {"type": "custom", "custom": {"name": "run"}}]:
            self.assertEqual(
                [call["result"]["value"] for call in self.check_calls(response, tools=tool)["calls"]], texts
            )
        self.assertEqual(self.get_codes(response, tools={"name": "run"}), ["unknown_tool"] * len(texts))

    def test_a_built_in_call_needs_a_schema(self):
        response = make_responses_api_response(
            {"type": "shell_call", "call_id": "c", "status": "completed", "action": {"commands": ["ls"]}}
        )
        self.assertEqual(self.get_codes(response, tools=[FUNCTION, {"type": "shell"}]), ["unknown_tool"])
        tool = {"name": "shell_call", "inputSchema": {"type": "object", "additionalProperties": True}}
        self.assertEqual(self.get_outcomes(response, tools=tool), ["accepted"])

    def test_a_lost_call_is_garbled(self):
        for finish_reason, text in [("tool_calls", None), ("stop", '{"name": "count", "parameters": {"n": 1}}')]:
            response = {"choices": [{"finish_reason": finish_reason, "message": {"content": text}}]}
            self.assertEqual(self.check_calls(response, status=1)["failure"]["code"], "garbled")

    def test_a_name_stays_text(self):
        run = self.gatelang(
            "tools", self.write("tools.json", FUNCTION), stdin=make_chat_response(("\x1b[2J", "{}")), status=1
        )
        self.assertNotIn("\x1b", run.out)


class GeneratedDefinitions(CommandTest):
    def test_costly_schemas_exhaust_the_step_budget(self):
        properties = {f"p{n}": {"pattern": rf"\p{{L}}{{1,{n + 1}}}"} for n in range(1500)}
        answer = {"tools": [{"name": "a", "inputSchema": {"type": "object", "properties": properties}}]}
        run = self.gatelang("check", ROOT / "examples/tool-calls/definitions.guard", "--json", stdin=answer, status=1)
        self.assertEqual((run.json()["gate"], run.json()["code"]), ("limit", "steps"))
