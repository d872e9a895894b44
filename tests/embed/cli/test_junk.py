"""The default junk list on labelled strings."""

import json

from harness import ROOT, CommandTest, json_lines


def load_cases(name):
    return [json.loads(line) for line in (ROOT / "tests" / "data" / name).read_bytes().splitlines()]


class DefaultList(CommandTest):
    def get_gates(self, answers):
        rules = self.write("note.guard", "guard note v1 { output { text: string } }")
        log = self.write("log.jsonl", json_lines(*({"content": answer} for answer in answers)))
        return [result.get("gate") for result in self.gatelang("replay", rules, log, "--each").json_lines()]

    def test_every_case(self):
        cases = load_cases("junk.jsonl")
        for case, gate in zip(cases, self.get_gates(case["content"] for case in cases), strict=True):
            self.assertEqual(gate, case["expect"].get("gate"), case["content"])

    def test_model_labelled_strings(self):
        """`wrong` marks a known misclassification, so the test detects both regressions and improvements."""
        cases = load_cases("junk_model_labelled.jsonl")
        for case, gate in zip(cases, self.get_gates(json.dumps({"text": case["text"]}) for case in cases), strict=True):
            self.assertEqual(gate, "junk" if case["junk"] != case.get("wrong", False) else None, case["text"])
