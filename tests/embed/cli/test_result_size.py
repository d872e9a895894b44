"""A result is charged to the memory limit, with each occurrence of a shared value."""

from harness import CommandTest

GIVEN = "given docs: [{ id: int, body: string }]\n"


class ResultSize(CommandTest):
    def check_rows(self, guard_body, row_count):
        """Checks `row_count` rows that each name one document of 200 kB."""
        rules = self.write("rules.guard", f"{GIVEN}guard g v1 {{\n{guard_body}\n}}")
        given = self.write("given.json", {"docs": [{"id": 1, "body": "ab" * 100_000}]})
        arguments = ["check", rules, "--given", given, "--json"]
        return self.gatelang(*arguments, stdin=[{"id": 1}] * row_count, status=None).json()

    def assert_memory_limit(self, result):
        self.assertEqual((result["gate"], result["code"], result["value"]), ("limit", "memory", None))
        self.assertEqual(len(result["findings"]), 1)

    def test_a_computed_field(self):
        guard_body = "output [{ id: ref docs by id as doc, body = doc.body }]"
        self.assertEqual(len(self.check_rows(guard_body, 3)["value"]), 3)
        self.assert_memory_limit(self.check_rows(guard_body, 1000))

    def test_a_fallback(self):
        self.assert_memory_limit(self.check_rows("output [{ id: int, body: string else docs[0].body }]", 1000))

    def test_the_findings_of_a_rejected_answer(self):
        guard_body = "output [{ id: int, body: string else docs[0].body }] where len(it) < 10"
        self.assertEqual(self.check_rows(guard_body, 10)["code"], "condition")
        self.assert_memory_limit(self.check_rows(guard_body, 1000))

    def test_an_on_failure_value(self):
        references = ", ".join(["docs"] * 1000)
        result = self.check_rows(f"output [any] size 2..\non failure degrade [{references}]", 1)
        self.assertEqual((result["outcome"], result["findings"][-1]["code"]), ("rejected", "bad_fallback"))
        self.assertIn("memory limit", result["findings"][-1]["message"])
