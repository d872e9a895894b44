"""`gatelang lint --explain`, compared with the evaluator: each case is tested by injecting that one error."""

import json
import re

from harness import CommandTest, json_lines

TYPES = """
given rows: [{ id: string }]
set Colour { red, green }
type Leaf { colour: Colour, size: int in 1..9 else clamp, rule small: size != 7 }
"""
GIVEN = {"rows": [{"id": "a"}, {"id": "b"}]}
LEAF = {"colour": "red", "size": 2}
ROWS = [{"id": "a", "n": 1}, {"id": "b", "n": 2}]

# A guard's body, and an answer that it accepts. Every rule is violated by `size: 7`.
GUARDS = [
    ('output { a: int, b: bool else false, c?: Colour else drop, d?: string, e: number in 0..1 else clamp else 0 }',
     {"a": 1, "b": True, "c": "red", "d": "x", "e": 1}),
    ('output { near: [Leaf else drop], far: [Leaf] else [], bare: Leaf } on failure escalate { near: [], bare: { colour: "red", size: 1 } }',
     {"near": [LEAF], "far": [LEAF], "bare": LEAF}),
    ('output strict { one?: { two: { leaf: Leaf }, s: string junk off } else drop, free: string else "-" }',
     {"one": {"two": {"leaf": LEAF}, "s": "x"}, "free": "x"}),
    ("exact output { a: int else 0, c?: Colour, l: [bool] }", {"a": 1, "c": "red", "l": [True]}),
    ("output { a: exact { n: int } else { n: 0 }, b: int | string, c: int in 1..9 | null else clamp }", {"a": {"n": 1}, "b": 1, "c": 1}),
    ("output { few: [Leaf else drop] size 1.. else [{ colour: \"red\", size: 1 }] }", {"few": [LEAF]}),
    ("output { a: [int else drop] unique, b: [int] unique else [] }", {"a": [1], "b": [1]}),
    ("output { a: { [Colour]: int else drop }, b: { [Colour]: int else 0 } else {} }", {"a": {"red": 1}, "b": {"red": 1}}),
    ("output [{ id: string, n: int } else drop] one per rows by id fill { n: 0 }", ROWS),
    ("output { all: [{ id: string, n: int } else drop] one per rows by id }", {"all": ROWS}),
    ("output { size: int, c: Colour, twice = size * 2, rule down: size != 7 else c = \"green\" }", {"size": 1, "c": "red"}),
    ("output { size: int, id: ref rows by id else \"b\", rule doubt: size != 7 else warn }", {"size": 1, "id": "a"}),
    ('output [({ kind: "dot" else "dot", x: int else 0 } | { kind: "line", x: int }) else drop]', [{"kind": "dot", "x": 1}]),
    ('output { n: int } else { n: 0 }', {"n": 1}),
]  # fmt: skip

ABSENT = object()
MUTATIONS = {
    "other": lambda value: 1 if isinstance(value, (dict, list)) else [[]],
    "missing": lambda value: ABSENT,
    "null": lambda value: None,
    "written": lambda value: 5,
    "junk": lambda value: "As an AI language model, I cannot do that.",
    "quoted_number": json.dumps,
    "quoted_bool": json.dumps,
    "quoted_json": json.dumps,
    "letter_case": str.upper,
    "out_of_range": lambda value: 1000,
    "unknown_key": lambda value: {**value, "unknown": 1},
    "misplaced_value": lambda value: {"wrapper": value},
    "bad_key": lambda value: {**value, "unknown": 1},
    "rule": lambda value: {**value, "size": 7},
    "duplicate": lambda value: value + value[:1],
    "extra_row": lambda value: value + [{"id": "z", "n": 1}],
    "out_of_order": lambda value: value[::-1],
    "missing_row": lambda value: value[1:],
}


def mutate_answer(answer, path, mutate):
    """Returns `answer` as JSON, with `mutate` applied to the first value that matches `path`."""
    root = {"$": json.loads(json.dumps(answer))}
    parent, key = root, "$"
    for step in re.findall(r"\[\]|\.\*|\.\w+", path):
        parent = parent[key]
        key = 0 if step == "[]" else next(iter(parent)) if step == ".*" else step[1:]
    parent[key] = mutate(parent.get(key) if isinstance(parent, dict) else parent[key])
    if parent[key] is ABSENT:
        del parent[key]
    return json.dumps(root["$"])


def make_invalid_answer(answer, path, cause):
    if cause == "unreadable":
        return json.dumps(answer)[:-1]
    if cause == "wrapped":
        return f"```json\n{json.dumps(answer)}\n```"
    return mutate_answer(answer, path, MUTATIONS[cause.split()[0]])


def get_last_action(result):
    if not result["ok"]:
        return result["outcome"], "$"
    return result["findings"][-1]["action"], result["findings"][-1]["path"]


def matches_step(step, action, path):
    path_pattern = re.escape(step["at"]).replace(r"\[\]", r"\[\d+\]").replace(r"\.\*", r"\.\w+")
    return step["action"] == action and re.fullmatch(path_pattern, path)


class Explain(CommandTest):
    def explain(self, rules):
        return self.gatelang("lint", self.write("g.guard", rules), "--explain", "--json").json()["guards"][0]["fields"]

    def replay_answers(self, answers):
        log = json_lines(*({"content": answer, "given": GIVEN} for answer in answers))
        return self.gatelang("replay", "g.guard", "--each", stdin=log).json_lines()

    def test_each_case_matches_the_evaluator(self):
        causes = set()
        for body, answer in GUARDS:
            fields = [
                field for field in self.explain(f"{TYPES}guard g v1 {{ {body} }}") if "line" not in field["variant"]
            ]
            cases = [
                (field["path"], case)
                for field in fields
                for case in field["cases"]
                if case["cause"] != "not_computable"
            ]
            baseline, *results = self.replay_answers(
                [answer] + [make_invalid_answer(answer, path, case["cause"]) for path, case in cases]
            )
            self.assertEqual((baseline["outcome"], len(results)), ("accepted", len(cases)))
            for (path, case), result in zip(cases, results, strict=False):
                causes.add(case["cause"].split()[0])
                # These lists are at their minimum size, so a drop ends at its last step. Any other first step succeeds.
                step = case["steps"][-1 if case["steps"][0]["action"] == "dropped" else 0]
                with self.subTest(body, path=path, cause=case["cause"]):
                    self.assertTrue(matches_step(step, *get_last_action(result)), f"{case}\n{result}")
        self.assertEqual(causes, {*MUTATIONS, "unreadable", "wrapped"})

    def test_reasoning_in_a_text_answer_is_salvaged(self):
        cases = {case["cause"]: case for case in self.explain("guard g v1 { output text }")[0]["cases"]}
        (result,) = self.replay_answers(["<think>Is it?</think>It is raining."])
        self.assertTrue(matches_step(cases["reasoning"]["steps"][0], *get_last_action(result)), result)

    def test_exact_lists_no_coercion(self):
        fields = self.explain('guard g v1 { exact output { a?: int, b: [bool], c: "x" | "y" } }')
        actions = {case["steps"][0]["action"] for field in fields for case in field["cases"]}
        self.assertEqual(actions, {"salvaged", "dropped", "rejected"})

    def test_a_fallback_that_may_fail_names_the_next(self):
        fields = self.explain("guard g v1 { output { a: int, b: int in 0..5 else a } }")
        self.assertEqual([step["action"] for step in fields[-1]["cases"][-1]["steps"]], ["defaulted", "rejected"])
        self.assertEqual(
            [get_last_action(result)[0] for result in self.replay_answers([{"a": 1}, {"a": 9}])],
            ["defaulted", "rejected"],
        )

    def test_recursive_and_exponentially_large_types_terminate(self):
        self.assertIn("recursive: see $", self.explain("type T { next?: T } guard g v1 { output T }")[-1]["expected"])
        doubling = "type T0 { n: int }" + "".join(f"type T{n + 1} {{ a: T{n}, b: T{n} }}" for n in range(60))
        self.assertEqual(
            self.explain(doubling + "guard g v1 { output T60 }")[-1]["expected"],
            "omitted: the limit is 2000 entries and 24 levels",
        )

    def test_a_file_with_no_guard_is_an_error(self):
        self.assert_error(["lint", "--explain", self.write("g.guard", "set S { a }")], "no guard")
