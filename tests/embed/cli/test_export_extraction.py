"""`gatelang export` on `let`, spreads, conversions, quotes, free text, SQL and formulas."""

from harness import CommandTest

DECLARATIONS = """
given document: string
given passages: [{ id: int, url: url }]
type Base { id: int }
set Allowed { round }
"""


class ExportExtraction(CommandTest):
    def export(self, members, target="json-schema"):
        rules = self.write("g.guard", f"{DECLARATIONS}guard g v1 {{ junk off output {{ {members} }} }}")
        return self.gatelang("export", rules, "--for", target, "--json").json()

    def test_a_let_is_omitted_and_a_spread_is_expanded(self):
        exported = self.export("a: int, ...Base, let twice = a * 2, b: int")
        self.assertEqual(exported["schema"], self.export("a: int, id: int, b: int")["schema"])

    def test_a_conversion_exports_the_type_that_it_converts_to(self):
        exported = self.export("due: date else parse_date(it), total: number else parse_number(it)")
        self.assertEqual(exported, self.export("due: date, total: number"))

    def test_a_string_constraint_is_described_and_listed_as_local(self):
        for type_text, phrase, check in [
            ("quote from document as span", "An exact copy of one continuous passage", "quote from document"),
            ("sql over document", "One read-only SQLite query", "sql over document"),
            ("string links in map(passages, p => p.url)", "Link only to URLs", "links in map(passages, p => p.url)"),
            ("string cites passages by id", "by its `id` in square brackets", "cites passages by id"),
        ]:
            for target in "json-schema", "openai", "anthropic", "gemini":
                with self.subTest(type_text, target=target):
                    exported = self.export(f"\n## Documented.\na: {type_text}", target)
                    schema = exported["schema"]["properties"]["a"]
                    self.assertEqual(schema["type"], "string")
                    self.assertRegex(schema["description"], f"^Documented.\n.*{phrase}")
                    self.assertIn({"path": "$.a", "check": check}, exported["local"])

    def test_the_patterns_of_without_stay_local(self):
        exported = self.export("a: string without Secrets")
        self.assertNotIn("description", exported["schema"]["properties"]["a"])
        self.assertTrue(any(entry["check"].startswith("without ") for entry in exported["local"]))

    def test_a_formula_lists_the_functions_that_it_may_call(self):
        def get_description(clause):
            return self.export(f"f: formula over {{ x: number }} {clause}")["schema"]["properties"]["f"]["description"]

        self.assertIn("sqrt", get_description(""))
        self.assertIn("round", get_description("calls Allowed"))
        self.assertNotIn("sqrt", get_description("calls Allowed"))
