"""The largest answers under a 1 GiB cap on the address space."""

import os
import resource
import unittest

from harness import CommandTest

MAX_ANSWER_BYTES = 16 << 20


def limit_address_space():
    resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))


@unittest.skipIf(os.environ.get("GATELANG_SANITIZED"), "a sanitizer reserves more address space than that")
class Limits(CommandTest):
    def check_answer(self, output, answer):
        rules = self.write("g.guard", f"guard g v1 {{ output {output} }}")
        run = self.gatelang(
            "check", rules, self.write("answer", answer), "--json", status=None, preexec_fn=limit_address_space
        )
        self.assertIn(run.status, (0, 1), run.err)
        return run.out[:200] if run.status == 0 else run.json()["gate"]

    def test_answer_over_the_size_limit(self):
        self.assertEqual(self.check_answer("any", "1" * (MAX_ANSWER_BYTES + 1)), "limit")

    def test_maximum_value_count(self):
        self.assertIn('"accepted"', self.check_answer("[int]", "[" + "1," * (MAX_ANSWER_BYTES // 2 - 2) + "1]"))

    def test_maximum_repair_count(self):
        self.assertIn(
            '"repaired"', self.check_answer("[string else drop]", "[" + "1," * (MAX_ANSWER_BYTES // 2 - 2) + "1]")
        )

    def test_running_out_of_memory_fails_at_the_limit_gate(self):
        fields = ", ".join(f"f{index}?: int" for index in range(10))
        self.assertEqual(
            self.check_answer(f"[{{ {fields} }}]", "[" + "{}," * (MAX_ANSWER_BYTES // 3 - 2) + "{}]"), "limit"
        )
