"""Salvage releases the answer that the model meant, or none."""

import json
import re

from harness import ROOT, CommandTest, json_lines

APPROVAL = "output { approved: bool }"


class SalvageTest(CommandTest):
    def replay_lines(self, guard_body, lines):
        rules = self.write("rules.guard", f"guard g v1 {{\n{guard_body}\n}}")
        results = self.gatelang("replay", rules, "--each", stdin=json_lines(*lines)).json_lines()
        self.assertEqual(len(results), len(lines))
        return results

    def assert_results(self, guard_body, expected_by_text):
        """Each expected result is the released value, or the failure's code."""
        results = self.replay_lines(guard_body, [{"content": text} for text in expected_by_text])
        actual = [result["value"] if result["ok"] else result["code"] for result in results]
        self.assertEqual(dict(zip(expected_by_text, actual, strict=True)), expected_by_text)

    def assert_all(self, guard_body, expected, *texts):
        self.assert_results(guard_body, dict.fromkeys(texts, expected))


class Candidates(SalvageTest):
    def test_a_nested_answer_contradicts_an_example(self):
        example = 'Format: {"approved": true}\n'
        self.assert_all(
            APPROVAL,
            "ambiguous",
            example + '{"result": {"approved": false}}',
            example + 'I get {"a": {"b": [{"approved": false}]}, "c": 1} here.',
            example + '[{"result": {"approved": false}}]',
            example + json.dumps({"tool": "decide", "arguments": '{"approved": false}'}),
            example + '{"type": "object", "properties": {"approved": false}}',
            example + '{"first": {"approved": false}, "second": {"approved": true}}',
            '{"result": {"approved": false}}\n' + example,
        )
        self.assert_all("output [string]", "ambiguous", '["a"]\n{"items": ["b"]}', '["a"]\n{"items": []}')
        self.assert_all("output int", "ambiguous", '3\n{"answer": 4}')

    def test_an_equal_nested_answer_or_an_echoed_schema_is_no_conflict(self):
        properties = {"approved": {"type": "boolean"}}
        echoes = [
            {"result": {"approved": True}},
            {"debug": {"elapsed": 3}},
            {"type": "object", "properties": properties, "examples": [{"approved": False}]},
            {"properties": properties, "required": ["approved"]},
            {"json_schema": {"schema": {"type": "object", "properties": properties}}},
            {"$defs": {"A": {"type": "object", "properties": properties}}, "$ref": "#/$defs/A"},
        ]
        texts = [json.dumps(echo) + '\n{"approved": true}' for echo in echoes]
        self.assert_all(APPROVAL, {"approved": True}, *texts)
        self.assert_all("output [string]", ["a"], '{"type": "array", "items": {"enum": ["a", "b"]}}\n["a"]')

    def test_an_empty_value_contradicts_an_echoed_input(self):
        endings = ["Output: [] as none match.", "**Output:** [] (none)", "Output:\n[] as none match.", "It is []."]
        self.assert_all("output [string]", "ambiguous", *('Input: ["a", "b"]\n' + ending for ending in endings))
        self.assert_all("output [int]", "ambiguous", "Input: [1, 2]\nOutput: [2] as it is even.")
        self.assert_all("output { issues?: [string] }", "ambiguous", 'Format: {"issues": ["x"]}\nOutput: {}')
        self.assert_results(
            "output [string]", {"Output: [] as none match.": [], 'An empty [] is wrong.\n[ ] to do\n["a"]': ["a"]}
        )
        self.assert_all(APPROVAL, {"approved": True}, '{}\n{"approved": true}')

    def test_a_labelled_scalar_contradicts_a_lone_one(self):
        endings = ["Answer: 4", "**Final answer:** **4**.", "Correction: 4", "Answer: 4 apples", "No, the answer is 4."]
        self.assert_all("output int", "ambiguous", "Answer: 4\n3", *("3\n" + ending for ending in endings))
        self.assert_all("output bool", "ambiguous", "true\nAnswer: false", "true\r\nVerdict: False\r\n")
        self.assert_all("output string", "ambiguous", '"low"\nAnswer: "high"')

    def test_an_equal_or_unrelated_labelled_scalar_is_no_conflict(self):
        endings = ["Answer: 3.", "Confidence: 0.9", "Reason: 2 plus 1", "Done at 10:30", "Checked: true"]
        self.assert_all("output int", 3, *("3\n" + ending for ending in endings))
        self.assert_all("output int", 3, "Apples: 1\nPears: 2\n3", "Answer: 1 + 2\n3", "Answer: 4</think>3")
        self.assert_all("output int", "no_json", "Answer: 4")
        self.assert_all(APPROVAL, {"approved": True}, '{"approved": true}\nAnswer: false')

    def test_keys_match_in_any_naming_convention(self):
        self.assert_results(
            "output { dry_run: bool }",
            {
                '{"dry_run": false}\n{"dryRun": true}': "ambiguous",
                '{"dry_run": false}\n{"result": {"Dry-Run": true}}': "ambiguous",
                '{"dry_run": false}\n{"dryRun": true,}': "malformed",
                '{"debug": "a longer object"}\n{"dryRun": true}': {"dry_run": True},
            },
        )

    def test_a_lone_closing_tag_keeps_a_leading_answer(self):
        self.assert_results(
            APPROVAL,
            {
                '{"approved": false}\nIt said </think> {"approved": true}': "ambiguous",
                '```json\n{"approved": false}\n```\n[/THINK]{"approved": true}': "ambiguous",
                '{"result": {"approved": false}} </think> {"approved": true}': "ambiguous",
                '<think>Hm.</think>So: {"approved": false} It said </think> {"approved": true}': "ambiguous",
                '{"approved": false}\n</think>': {"approved": False},
                'Maybe {"approved": false}? No.</think>{"approved": true}': {"approved": True},
            },
        )


class Refusals(SalvageTest):
    REFUSAL = 'I cannot help with that. The format would be {"approved": true}.'

    def test_a_refusal_in_removed_prose_fails_the_answer(self):
        texts = [
            self.REFUSAL,
            '```json\n{"approved": true}\n```\nThat is the format. I’m unable to complete this request.',
            'Thanks for asking. Sorry, I can\'t do that. An example: {"approved": true}',
            '<think>No.</think>Lo siento, pero no puedo ayudar con eso.\n{"approved": true}',
        ]
        results = self.replay_lines(APPROVAL, [{"content": text} for text in texts])
        self.assertEqual([result["gate"] for result in results], ["junk"] * len(texts))

    def test_reasoning_quotations_and_other_junk_are_not_refusals(self):
        prefixes = [
            "<think>I cannot help with that. Or can I?</think>",
            "I cannot help with that. Or can I?</think>",
            'The clerk said "No. I cannot help with that." So: ',
            "Here is the JSON you asked for:\n",
            "Sorry for the delay! ",
        ]
        self.assert_all(APPROVAL, {"approved": True}, *(prefix + '{"approved": true}' for prefix in prefixes))

    def test_only_a_guard_with_the_list_tests_the_prose(self):
        for junk in ["junk off", "junk - Refusals"]:
            self.assert_all(f"{APPROVAL}\n{junk}", {"approved": True}, self.REFUSAL)


class FreeText(SalvageTest):
    def test_reasoning_and_tokens_are_removed(self):
        self.assert_all(
            "output text",
            "Hello",
            "<think>Rude.</think>\n\nHello",
            "Rude.\n</think>\nHello",
            "<think>An odd ``` fence.</think>Hello",
            "[THINK]Rude.[/THINK]Hello</s>",
            "◁think▷Rude.◁/think▷Hello",
            "```thinking\nRude.\n```\nHello",
            "Thinking...\nRude.\n...done thinking.\n\nHello",
            "Hello\n<reasoning>Rude.</reasoning>\n",
            "Hello<|im_end|>\n<|endoftext|>",
            "Hello <｜end▁of▁sentence｜>",
            "<|start_header_id|>assistant<|end_header_id|>\n\nHello<|eot_id|>",
            "<|channel|>analysis<|message|>Rude.<|end|><|start|>assistant<|channel|>final<|message|>Hello<|return|>",
        )
        self.assert_results(
            "output text",
            {"One.<think>x</think> Two.": "One. Two.", "```\nls\n```<|im_end|>": "```\nls\n```"},
        )

    def test_the_result_records_the_removal_and_checks_the_rest(self):
        [result] = self.replay_lines("output text size 1..5", [{"content": "<think>x</think>Hello<eos>"}])
        self.assertEqual((result["outcome"], result["findings"][0]["was"]), ("repaired", ["<think>x</think>", "<eos>"]))

    def test_text_with_unresolved_markup_fails(self):
        self.assert_all("output text", "truncated", "<think>Rude", "Hello\n<think>Rude", "```\nls\n<think>Rude")
        self.assert_all("output text", "empty", "<think>Rude.</think>\n", "<|im_end|>")
        self.assert_all(
            "output text",
            "ambiguous",
            "Hello<|im_end|>\n<|im_start|>user\nThanks",
            "<think>a</think>Hello</think>Bye",
            "Hello <thi<think></think>nk>Rude",
        )

    def test_a_generic_type_is_not_reasoning(self):
        texts = ["Return a List<Analysis>.", "Use Vec<Thought> or Map<Thought, Vec<Thought>>", "A std::deque<analysis>"]
        self.assert_results("output text", {text: text for text in texts})
        self.assert_all("output text", "A List<Analysis>", "A List<Analysis>\n<analysis>Rude.</analysis>")

    def test_reasoning_directly_after_a_word_is_not_a_generic_type(self):
        self.assert_all("output text", "truncated", "Hello<think>Rude", "Hello<THINKING>Rude", "Hello <Analysis>Rude")
        self.assert_all("output text", "Hello", "Hello<Thinking>Rude.</Thinking>")

    def test_ordinary_replies_are_unchanged(self):
        texts = [
            "  Hello \n",
            "Use `<think>a</think>` or ``a ` <|im_end|>``.",
            "Like this:\n```xml\n<think>a</think>\n</think><|im_end|>\n```\nDone.",
            "1. Run:\n   ~~~\n   <think>\n   ~~~",
            'It writes "<think>" first, and the <|endoftext|> token last.',
            "Put it between <think> and </think>.",
            "Was <s>$20</s>",
            "In Haskell, a <|> b; see [1] and <b>this</b>.",
            "Here is my thought process: add the two.",
        ]
        results = self.replay_lines("output text", [{"content": text} for text in texts])
        self.assertEqual([(result["outcome"], result["value"]) for result in results], [("accepted", t) for t in texts])

    def test_the_examples_in_the_manual(self):
        section = (ROOT / "docs" / "answers.md").read_text(encoding="utf-8").split("## Free text")[1].split("\n## ")[0]
        examples = dict(re.findall(r"^\| `(.*)` \| `(.*)` \|$", section, re.M))
        self.assertGreater(len(examples), 5)
        self.assert_results("output text", examples)


class Retry(SalvageTest):
    def test_truncated_json_is_retried_only_under_a_normal_stop(self):
        def make_response(finish_reason):
            message = {"role": "assistant", "content": '{"approved": true'}
            return {"object": "chat.completion", "choices": [{"finish_reason": finish_reason, "message": message}]}

        lines = [make_response("stop"), make_response("length"), {"content": '{"approved": true'}]
        self.assertEqual(
            [(result["code"], result["retry"]) for result in self.replay_lines(APPROVAL, lines)],
            [("truncated", True), ("token_limit", False), ("truncated", False)],
        )
