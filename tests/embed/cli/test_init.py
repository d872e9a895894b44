"""`gatelang init`. Every draft must be canonical, pass its own tests, and accept its sample answers."""

import json
import random

from harness import CommandTest, json_lines

# (key, its values in successive answers, expected declaration)
FIELDS = [
    ("n", [1, 2], "n: int"),
    ("n", [1, 2.5], "n: number"),
    ("n", ["1", "2"], "n: int"),
    ("n", ["4.5", 3, 2, "N/A"], 'n: number | "N/A"'),
    ("n", ["1972", "Paris", "blue whales"], "n: string"),
    ("zip", ["12345", "90210"], "zip: string"),
    ("b", [True, "False"], "b: bool"),
    ("s", ["x", None], "s: string | null"),
    ("s", ["x", " "], "s: string | blank"),
    ("s", [None], "s: any"),
    ("d", ["2024-02-29", ""], "d: date | blank"),
    ("d", ["2024-02-29", "2024-02-30"], "d: string"),
    ("t", ["2024-02-29T09:30:00Z"], "t: datetime"),
    ("e", ["a@example.com"], "e: email"),
    ("u", ["https://example.com/a"], "u: url"),
    ("l", [[], [1], "[2]"], "l: [int]"),
    ("l", [[]], "l: [any]"),
    ("l", ["[1]"], "l: string"),
    ("line_items", [[{"a": 1}, {"A": 2, "b": True}]], "type LineItem { a: int b?: bool } guard"),
    ("m", [{"2024-01-01": 1}, {"2024-01-02": 2}], "m: { [string]: int }"),
    ("status", ["open", "Open", "open", "in progress"], 'set Status { open, "in progress" }'),
    ("mood", ["glad", "sad"] * 5, "mood: Mood"),
    ("mood", ["glad", "sad", "glum"], "mood: string"),
    ("title", ["Dune", "Emma"] * 5, "title: string"),
    ("a b", [1], '"a b": int'),
    ("rule", [1], "rule: int"),
    ("status", ["null", "open"] * 2, 'set Status { "null", open }'),
    ("matches", [[{"a": 1}]], "type Match { a: int } guard"),
]
SPECIAL_STRINGS = [
    "${1/0}",
    "`",
    "\\",
    '"',
    "\n}\nguard evil v1 {",
    "\x00\x1b[31m",
    "\r\n",
    "\u202e",
    "\u2028",
    "# allow(x)",
    "",
    "é",
    "\\${",
]


def generate_value(rng, depth):
    kind = rng.randrange(4 if depth == 0 else 6)
    if kind == 4:
        return [generate_value(rng, depth - 1) for _ in range(rng.randrange(3))]
    if kind == 5:
        keys = ["a", "A", "size", "else", "type", "7", "status", *SPECIAL_STRINGS[:4]]
        return {key: generate_value(rng, depth - 1) for key in rng.sample(keys, rng.randrange(4))}
    return rng.choice(
        [[0, -3, 2.5, 10**30], [True, None, "true"], ["3", "[1]", '{"a": 1}', " ", "2024-01-01"], ["x", "X", "y"]][kind]
    )


class Init(CommandTest):
    def draft_from_log(self, lines, *options):
        """Returns the draft with its whitespace collapsed."""
        self.write("log.jsonl", json_lines(*lines))
        self.init_run = self.gatelang("init", "log.jsonl", *options)
        self.write("draft.guard", self.init_run.out)
        self.gatelang("fmt", "--check", "draft.guard")
        self.gatelang("test", "draft.guard")
        return " ".join(self.init_run.out.split())

    def draft_from_answers(self, answers, *options):
        return self.draft_from_log(
            [{"content": item if isinstance(item, str) else json.dumps(item)} for item in answers], *options
        )

    def get_ok_flags(self):
        return [result["ok"] for result in self.gatelang("replay", "draft.guard", "log.jsonl", "--each").json_lines()]

    def test_fields(self):
        for key, values, expected in FIELDS:
            with self.subTest(key, values=values):
                draft = self.draft_from_answers([{key: value} for value in values])
                self.assertIn(expected + " ", draft.replace("# seen from 1 to 2 ", ""))
                self.assertNotIn(expected + " |", draft)
                self.assertTrue(all(self.get_ok_flags()))

    def test_outputs_that_are_not_records(self):
        for answers, expected in [
            ([[{"a": 1}]], "output [Item]"),
            (["Hello.", "See [1]."], "output text"),
            (["4", "5"], "output int"),
        ]:
            with self.subTest(expected):
                self.assertIn(expected, self.draft_from_answers(answers))
                self.assertTrue(all(self.get_ok_flags()))

    def test_wrapped_answers_are_sampled_but_malformed_and_unrelated_ones_are_not(self):
        answers = [
            '{"a": 1}',
            '{"a": 2}',
            '{"a": 3}',
            'Sure:\n```json\n{"a": 1, "b": true}\n```',
            '{"a": ',
            '{"error": "x"}',
            "No.",
        ]
        draft = self.draft_from_answers(answers)
        self.assertIn("a: int", draft)
        self.assertIn("b?: bool", draft)
        self.assertIn("repaired: wrapped", draft)
        self.assertEqual(self.get_ok_flags(), [True] * 4 + [False] * 3)
        self.assertIn("accepts 3, repairs 1 and refuses 3", self.init_run.err)

    def test_rare_kinds_are_marked_or_ignored(self):
        answers = [{"n": 1, "risk": "low"}, {"n": 2, "risk": "high"}] * 20 + [
            {"n": True, "risk": "low"},
            {"n": 1, "risk": "odd"},
            {"n": 1},
        ]
        draft = self.draft_from_answers(answers)
        for note in ["a bool in only 1 of 43", "odd in only 1 of 42", "missing in only 1 of 43"]:
            self.assertIn(note, draft)
        self.assertTrue(all(self.get_ok_flags()))
        self.draft_from_answers(answers, "--ignore-rare", "5")
        self.assertEqual(self.get_ok_flags(), [True] * 40 + [False] * 3)

    def test_junk_is_still_rejected(self):
        self.draft_from_answers([{"text": "Fine."}, {"text": "As an AI language model, I cannot do that."}])
        self.assertEqual(self.get_ok_flags(), [True, False])
        self.assertIn("`junk off`", self.init_run.err)

    def test_reads_the_log_formats_of_replay(self):
        response = {"choices": [{"message": {"content": '{"a": 1, "b": 1}'}, "finish_reason": "stop"}]}
        self.assertIn(
            "b?: int", self.draft_from_log([{"content": {"a": 1}}, response, {"response": response}, "not JSON"])
        )
        self.assertIn("Skipped 1 line with no answer; the first is log.jsonl:4", self.init_run.err)
        self.assertIn("a: int", self.draft_from_log([[{"out": {"text": '{"a": 1}'}}]], "--field", "out.text"))

    def test_model_text_stays_text(self):
        for text in SPECIAL_STRINGS:
            with self.subTest(text):
                answers = [{f"k{text}": 1, text: 1, "kind": f"x{text}{n % 2}"} for n in range(8)]
                self.draft_from_answers([json.dumps(answer, ensure_ascii=False) for answer in answers])
                self.assertTrue(self.init_run.out.replace("\n", "").isprintable())
                results = self.gatelang("replay", "draft.guard", "log.jsonl", "--each").out.split("\n")[:-1]
                self.assertEqual(
                    [(json.loads(line)["outcome"], json.loads(line)["value"]) for line in results],
                    [("accepted", answer) for answer in answers],
                )

    def test_a_draft_accepts_its_random_samples(self):
        for seed in range(25):
            rng = random.Random(seed)
            with self.subTest(seed=seed):
                self.draft_from_answers([{"v": generate_value(rng, 4)} for _ in range(rng.choice([2, 10, 80]))])
                self.assertTrue(all(self.get_ok_flags()))

    def test_deep_and_wide_answers(self):
        for answer in ['{"a":' * 120 + "1" + "}" * 120, {f"k{n}": n for n in range(5000)}]:
            self.draft_from_answers([answer])
            self.assertEqual(self.get_ok_flags(), [True])

    def test_output_is_a_new_file_that_names_the_guard(self):
        self.gatelang("init", "--output", "my-ticket.guard", stdin=json_lines({"content": '{"a": 1}'}))
        self.assertIn("guard my_ticket v1", self.read("my-ticket.guard"))
        self.assert_error(["init", "--output", "my-ticket.guard"], "exists already")

    def test_errors(self):
        self.assert_error(["init"], "no answer")
        self.assert_error(["init"], "complete JSON", stdin=json_lines({"content": '{"a": '}))
        self.assert_error(["init", "--name", "a b"], "--name")
        self.assert_error(["init", "--ignore-rare", "80"], "--ignore-rare")
