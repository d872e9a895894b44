import json

from harness import ROOT, CommandTest

SUPPORT = ROOT / "examples" / "support"
STRING = {"type": "string"}
NUMBER = {"type": "number"}
LIMIT = """
given earlier_calls: [{ name: string, arguments: { amount?: number } }]
guard pay v1 {
  output {
    amount: number
    rule total: amount + sum(earlier_calls, call => call.arguments.amount ?? 0) <= 100
    rule small: amount <= 50 else escalate
  }
}
"""


def make_object(**properties):
    return {"type": "object", "properties": properties}


def make_tool(name, **properties):
    return {"name": name, "input_schema": make_object(**properties)}


PAY = make_tool("pay", amount=NUMBER, note=STRING)


class ToolPolicy(CommandTest):
    def make_arguments(self, tools, rules, calls=(), given=None):
        items = [
            {"type": "custom_tool_call", "name": name, "input": arguments}
            if isinstance(arguments, str)
            else {"type": "function_call", "name": name, "arguments": json.dumps(arguments)}
            for name, arguments in calls
        ]
        text = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Done."}]}
        response = {"object": "response", "status": "completed", "output": items or [text]}
        arguments = ["tools", self.write("tools.json", tools), self.write("response.json", response), "--json"]
        arguments += ["--rules", self.write("policy.guard", rules)]
        return arguments if given is None else [*arguments, "--given", self.write("given.json", given)]

    def check_calls(self, *inputs, options=()):
        run = self.gatelang(*self.make_arguments(*inputs), *options, status=None)
        self.assertIn(run.status, (0, 1), run.err)
        return [call["result"] for call in run.json()["calls"]]

    def assert_outcomes(self, results, *expected):
        self.assertEqual([result["outcome"] for result in results], list(expected), results)

    def test_an_unlisted_argument_cannot_change_a_comparison_of_records(self):
        tool = make_tool("connect", target=make_object(host=STRING, note=STRING))
        rules = """
        fn is_blocked(target: { host: string }): bool = target == { host: "internal" }
        guard connect v1 { output { target: %s { host: string }, rule allowed: %s } }
        """
        for condition in [
            'target != { host: "internal" }',
            'target not in [{ host: "internal" }]',
            "!is_blocked(target)",
        ]:
            with self.subTest(condition):
                self.assert_error(self.make_arguments(tool, rules % ("", condition)), "as a whole")
        calls = [("connect", {"target": {"host": "internal", "note": "a"}}), ("connect", {"target": {"host": "other"}})]
        for modifier, condition in [("", 'target.host != "internal"'), ("strict", "!is_blocked(target)")]:
            self.assert_outcomes(self.check_calls(tool, rules % (modifier, condition), calls), "rejected", "accepted")

    def test_support_example(self):
        arguments = ["tools", SUPPORT / "tools.json", SUPPORT / "response.json", "--json"]
        arguments += ["--rules", SUPPORT / "support.guard", "--given", SUPPORT / "given.json"]
        results = [call["result"] for call in self.gatelang(*arguments, status=1).json()["calls"]]
        self.assert_outcomes(results, "accepted", "rejected", "escalated", "rejected", "accepted")
        self.assertEqual(results[0]["value"], {"order_id": "o1", "amount": 60, "reason": "Damaged"})
        self.assertIn("at most 30 can still be refunded", results[1]["feedback"])

    def test_unlisted_arguments_are_retained_at_every_depth(self):
        tool = make_tool("ship", lines={"type": "array", "items": make_object(n=NUMBER, sku=STRING)}, note=STRING)
        arguments = {"lines": [{"sku": "a", "n": 1}, {"n": 2}], "note": ""}
        rules = "guard ship v1 { output { lines: [{ n: int in 1..5 }] unique by n } }"
        results = self.check_calls([tool], rules, [("ship", arguments), ("ship", {"lines": [{"n": 9}]})])
        self.assert_outcomes(results, "accepted", "rejected")
        self.assertEqual(results[0]["value"], arguments)

    def test_tagged_union_retains_unlisted_arguments(self):
        tool = make_tool("act", kind=STRING, n=NUMBER, note=STRING)
        rules = 'guard act v1 { output { kind: "read" } | { kind: "write", n: int in 1..5 } }'
        calls = [("act", {"kind": "read", "n": 9}), ("act", {"kind": "write", "n": 9})]
        results = self.check_calls([tool], rules, calls)
        self.assert_outcomes(results, "accepted", "rejected")
        self.assertEqual(results[0]["value"], calls[0][1])

    def test_strict_record_rejects_unlisted_arguments(self):
        rules = "guard pay v1 { output { amount: number } strict }"
        [result] = self.check_calls([PAY], rules, [("pay", {"amount": 1, "note": "x"})])
        self.assertEqual(result["code"], "unknown_key")

    def test_findings_of_both_stages_are_reported(self):
        rules = "guard pay v3 { output { amount: number in 0..10 else clamp } }"
        results = self.check_calls([PAY], rules, [("pay", {"amount": "5"}), ("pay", {"amount": "50"})])
        self.assert_outcomes(results, "repaired", "repaired")
        self.assertEqual([finding["action"] for finding in results[1]["findings"]], ["coerced", "clamped"])
        self.assertEqual((results[1]["value"], results[1]["version"]), ({"amount": 10}, 3))

    def test_schema_findings_are_masked(self):
        rules = "guard pay v1 { output { note?: string without PersonalData } }"
        results = self.check_calls([PAY], rules, [("pay", {"amount": "customer@example.com"})])
        self.assert_outcomes(results, "rejected")
        self.assertNotIn("customer@", json.dumps(results))

    def test_prose_junk_list_applies_only_if_selected(self):
        for clause, expected in [("", "accepted"), ("junk default", "rejected")]:
            rules = f"guard pay v1 {{\n{clause}\noutput {{ note: string }} }}"
            self.assert_outcomes(self.check_calls([PAY], rules, [("pay", {"note": "."})]), expected)

    def test_exact_applies_to_the_policy(self):
        inputs = [PAY], 'guard pay v1 { output { note: "gift" | "loan" } }', [("pay", {"note": "Gift"})]
        self.assert_outcomes(self.check_calls(*inputs), "repaired")
        self.assert_outcomes(self.check_calls(*inputs, options=["--exact"]), "rejected")

    def test_computed_field_overrides_an_argument(self):
        rules = "given user: string\nguard pay v1 { output { note = user, payer = user } }"
        [result] = self.check_calls([PAY], rules, [("pay", {"note": "other"})], {"user": "u1"})
        self.assertEqual(result["value"], {"note": "u1", "payer": "u1"})

    def test_guard_name_has_underscores_for_punctuation(self):
        rules = "guard get_weather v1 { output { days: int in 1..3 } }"
        [result] = self.check_calls([make_tool("get-weather", days=NUMBER)], rules, [("get-weather", {"days": 9})])
        self.assertEqual((result["guard"], result["code"]), ("get-weather", "out_of_range"))

    def test_custom_tool_has_a_text_or_string_guard(self):
        for output in ["text", "string"]:
            rules = f"guard run v1 {{ output {output} where len(it) < 5 }}"
            results = self.check_calls([{"type": "custom", "name": "run"}], rules, [("run", "ls"), ("run", "ls -la")])
            self.assert_outcomes(results, "accepted", "rejected")
            self.assertEqual(results[0]["value"], "ls")

    def test_policy_that_cannot_apply_is_an_error(self):
        nested = make_tool("pay", lines={"type": "array", "items": make_object(amount=NUMBER)})
        combined = {"name": "pay", "input_schema": {"allOf": [make_object(amount=NUMBER), make_object(note=STRING)]}}
        for tool, rules, *phrases in [
            (PAY, "guard pays v1 { output { amount: number } }", "policy.guard:1", "names no tool", "`pay`?"),
            (PAY, "guard pay v1 { output { amont?: number } }", "does not declare `amont`", "`amount`?"),
            (nested, "guard pay v1 { output { lines: [{ amont?: number }] } }", "does not declare `amont`"),
            (combined, "guard pay v1 { output { amont?: number } }", "does not declare `amont`"),
            (PAY, "guard pay v1 { output text }", "takes JSON arguments"),
            (PAY, "const A = 1", "has no guard"),
        ]:
            with self.subTest(rules):
                self.assert_error(self.make_arguments([tool], rules), *phrases)

    def test_open_schema_allows_any_field(self):
        tool = {"name": "pay", "input_schema": {**make_object(note=STRING), "additionalProperties": True}}
        results = self.check_calls([tool], "guard pay v1 { output { tip?: int in 0..5 } }", [("pay", {"tip": 9})])
        self.assert_outcomes(results, "rejected")

    def test_earlier_calls_has_host_calls_then_ok_and_escalated_calls(self):
        calls = [("pay", {"amount": amount}) for amount in (200, 60, 31, 30, 1)]
        results = self.check_calls(
            [PAY], LIMIT, calls, {"earlier_calls": [{"name": "pay", "arguments": {"amount": 10}}]}
        )
        self.assert_outcomes(results, "rejected", "escalated", "rejected", "accepted", "rejected")

    def test_earlier_call_of_another_type_rejects_the_later_call(self):
        calls = [("log", {"amount": "high"}), ("pay", {"amount": 1})]
        results = self.check_calls([PAY, make_tool("log", amount=STRING)], LIMIT, calls)
        self.assert_outcomes(results, "accepted", "rejected")
        self.assertEqual((results[1]["code"], results[1]["value"]), ("earlier_calls", None))

    def test_invalid_given_is_an_error_without_any_call(self):
        for given, phrase in [
            ({"earlier_calls": [{"name": 1}]}, "earlier_calls[0]"),
            ({"earlier_calls": {}}, "expected a list"),
            ({"earlierCalls": []}, "did you mean `earlier_calls`?"),
            ([], "an object"),
        ]:
            with self.subTest(given):
                self.assert_error(self.make_arguments([PAY], LIMIT, [], given), "given.json", phrase)
        rules = "given max_amount: int\nguard pay v1 { output { amount: int where it < max_amount } }"
        self.assert_error(self.make_arguments([PAY], rules), "max_amount", "--given")

    def test_given_requires_rules(self):
        self.assert_error(["tools", SUPPORT / "tools.json", "--given", SUPPORT / "given.json"], "without --rules")
