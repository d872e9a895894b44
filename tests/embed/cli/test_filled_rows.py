"""`replay --max-filled`."""

from harness import CommandTest, json_lines

RULES = """
given items: [{ id: int }]
type Rows = [{ id: ref items by id, is_safe: bool }] one per items by id fill { is_safe: false }
guard flat v1 { output { rows: Rows, notes?: [string], copy = rows } }
guard nested v1 { output [{ kind: "rated", rows: Rows } | { kind: "skipped", rows: [int] }] }
guard plain v1 { output int }
"""


def make_rows(*ids):
    return [{"id": row_id, "is_safe": True} for row_id in ids]


class FilledRowsTest(CommandTest):
    def make_arguments(self, answers, *options):
        log = self.write("log.jsonl", json_lines(*({"content": answer} for answer in answers)))
        given = self.write("given.json", {"items": [{"id": row_id} for row_id in range(4)]})
        return ["replay", self.write("rows.guard", RULES), log, "--given", given, "--json", *options]

    def test_a_batch_of_gaps_is_usable_but_misses_the_threshold(self):
        run = self.gatelang(*self.make_arguments([{"rows": []}], "--min-ok", "100%", "--max-filled", "99%"), status=1)
        self.assertEqual(run.err, "gatelang: missed --max-filled 99%: 4 of 4 rows filled (100.0%)\n")

    def test_the_share_is_of_the_rows_of_usable_answers(self):
        answers = [
            {"rows": make_rows(0, 1, 2, 3), "notes": ["fine"]},
            {"rows": make_rows(1, 3)},
            {"rows": [], "notes": 5},
        ]
        report = self.gatelang(*self.make_arguments(answers, "--max-filled", "0.25")).json()
        self.assertEqual((report["ok"], report["rows"], report["filled_rows"]), (2, 8, 2))
        self.gatelang(*self.make_arguments(answers, "--max-filled", "24.9%"), status=1)

    def test_rows_are_counted_in_the_matching_alternative_of_a_union(self):
        answer = [{"kind": "rated", "rows": make_rows(0)}, {"kind": "skipped", "rows": [1, 2, 3]}]
        report = self.gatelang(*self.make_arguments([answer], "--guard", "nested", "--max-filled", "1")).json()
        self.assertEqual((report["rows"], report["filled_rows"]), (4, 3))

    def test_omitted_findings_count_as_filled(self):
        arguments = self.make_arguments([{"rows": []}], "--limit", "findings=1", "--max-filled", "50%")
        self.assertEqual(self.gatelang(*arguments, status=1).json()["filled_rows"], 4)

    def test_a_log_with_no_rows_misses_the_threshold(self):
        self.assertIn(
            "no usable answer has a row", self.gatelang(*self.make_arguments([], "--max-filled", "1"), status=1).err
        )

    def test_invalid_uses_are_errors(self):
        self.assert_error(self.make_arguments([], "--guard", "plain", "--max-filled", "5%"), "`plain` has none")
        self.assert_error(self.make_arguments([], "--max-filled", "5"), "--max-filled must be a share")
