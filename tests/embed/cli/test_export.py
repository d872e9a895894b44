from harness import ROOT, CommandTest

TARGETS = ["json-schema", "openai", "anthropic", "gemini"]
TREE = "type Tree { name: string, children%s: [Tree] }"
ROWS = "type Row { id: string }  given rows: [Row]"


def make_rows(count, width=1):
    return {"rows": [{"id": str(number).zfill(width)} for number in range(count)]}


class ExportTest(CommandTest):
    def make_arguments(self, output, target, declarations="", given=None):
        rules = self.write("r.guard", f"{declarations}\nguard g v1 {{ output {output} }}")
        return ["export", rules, "--for", target, *(["--given", self.write("given.json", given)] if given else [])]

    def run_export(self, *arguments, **keywords):
        """Returns the schema, and the local checks as lines."""
        exported = self.gatelang(*self.make_arguments(*arguments, **keywords), "--json").json()
        return exported["schema"], [f"{entry['path']} {entry['check']}" for entry in exported["local"]]

    def export_field(self, type_, target="json-schema"):
        schema, local = self.run_export(f"{{ v: {type_} }}", target)
        return schema["properties"]["v"], [line[4:] for line in local if line.startswith("$.v ")]


class Types(ExportTest):
    def test_each_type_in_standard_json_schema(self):
        for type_, expected, local in [
            ("string", {"type": "string", "minLength": 1}, []),
            ("string | blank", {"type": "string"}, []),
            ("string size 2..3", {"type": "string", "minLength": 2, "maxLength": 3}, []),
            ("int in ..9007199254740993", {"type": "integer", "maximum": 9007199254740993}, []),
            (
                "number where it > 0 where it % 0.5 == 0",
                {"type": "number", "exclusiveMinimum": 0, "multipleOf": 0.5},
                [],
            ),
            ("int where it != 3", {"type": "integer"}, ["where it != 3"]),
            ("bool | null", {"anyOf": [{"type": "boolean"}, {"type": "null"}]}, []),
            ('"a" | 1', {"type": ["string", "integer"], "enum": ["a", 1]}, []),
            ("date", {"type": "string", "format": "date"}, []),
            ("datetime", {"type": "string", "format": "date-time"}, []),
            ("url", {"type": "string", "format": "uri"}, ["where is_url(it)"]),
            ("any", {}, []),
            ("[any] size 1.. unique", {"type": "array", "items": {}, "minItems": 1, "uniqueItems": True}, []),
            ("{ [string]: any }", {"type": "object", "additionalProperties": {}}, []),
        ]:
            with self.subTest(type_):
                self.assertEqual(self.export_field(type_), (expected, local))

    def test_a_pattern_means_the_same_without_its_flags(self):
        for pattern, expected in [
            (r"/^a\/b$/", r"^a\/b$"),
            (r"/^ab-[c-e]+\.(?:x|1){2,3}?$/i", r"^[Aa][Bb]-[C-Ec-e]+\.(?:[Xx]|1){2,3}?$"),
            (r"/^a.b$/s", r"^a[\s\S]b$"),
            (r"/^[\w-.]\-[^a]$/", r"^[\-.0-9A-Z_a-z]-[^a]$"),
            (r"/^a/m", r"(?<![^\n\r\u2028\u2029])a"),
        ]:
            with self.subTest(pattern):
                self.assertEqual(self.export_field(f"string matches {pattern}")[0]["pattern"], expected)
        self.assertEqual(self.export_field(r"string matches /(a)\1/i"), ({"type": "string"}, [r"matches /(a)\1/i"]))

    def test_doc_comments_are_descriptions_and_other_comments_stay_private(self):
        rules = """
            ## How urgent.
            set Level {
              ## Within the hour.
              high
              # secret
              low
            }
            ## A ticket.
            guard g v1 {
              output {
                ## Judge by the text.
                level: Level else "low"
                ## secret
                urgent = level == "high"
              }
            }"""
        run = self.gatelang("export", self.write("r.guard", rules))
        self.assertNotIn("secret", run.out)
        self.assertEqual(run.json()["description"], "A ticket.")
        self.assertEqual(run.json()["required"], ["level"])
        description = "Judge by the text.\nHow urgent.\nhigh: Within the hour."
        self.assertEqual(run.json()["properties"]["level"]["description"], description)

    def test_local_checks_go_to_standard_error(self):
        run = self.gatelang("export", ROOT / "examples/order/order.guard", "--for", "anthropic")
        self.assertEqual(run.json()["type"], "object")
        self.assertRegex(run.err, r"\$ +rule total_adds_up")
        self.assertRegex(run.err, r"\$\.quantity +maximum: 999")

    def test_export_size_is_linear_in_the_rules(self):
        doubling = "".join(f"type T{n + 1} {{ a: T{n}, b: T{n} }}\n" for n in range(60))
        self.assertEqual(len(self.run_export("T60", "gemini", "type T0 { n: int }" + doubling)[0]["$defs"]), 60)
        chain = "".join(f"type T{n + 1} {{ a: T{n} }}\n" for n in range(3000))
        self.assertLess(len(self.run_export("T3000", "gemini", "type T0 { n: int }" + chain)[0]["$defs"]), 200)


class Providers(ExportTest):
    def test_an_unsupported_keyword_stays_local_and_is_added_to_the_description(self):
        for type_, target, keywords, local in [
            ("int in 1..9", "openai", {"type", "minimum", "maximum"}, []),
            ("int in 1..", "anthropic", {"type", "description"}, ["minimum: 1"]),
            ("string size ..9", "openai", {"type", "maxLength"}, []),
            ("string size ..9", "anthropic", {"type", "description"}, ["maxLength: 9"]),
            ("string matches /a/", "anthropic", {"type", "pattern"}, []),
            ("string matches /a/", "gemini", {"type", "description"}, ['pattern: "a"']),
            ("string matches /a/ matches /b/", "openai", {"type", "pattern"}, ['pattern: "b"']),
            ("string matches /(?=a)/", "openai", {"type", "description"}, ['pattern: "(?=a)"']),
            (r"string matches /a\b/", "anthropic", {"type", "description"}, [r'pattern: "a\\b"']),
            ("[int] size 2..", "anthropic", {"type", "items", "minItems", "description"}, ["minItems: 2"]),
            ("[int] unique", "gemini", {"type", "items", "description"}, ["uniqueItems: true"]),
            ("true", "gemini", {"type"}, ["enum"]),
            ('{ ["a" | "b"]: int }', "anthropic", {"type", "properties", "additionalProperties"}, []),
        ]:
            with self.subTest(f"{type_} for {target}"):
                schema, actual_local = self.export_field(type_, target)
                self.assertEqual((set(schema), actual_local), (keywords, local))

    def test_a_reference_has_no_sibling_where_the_provider_forbids_it(self):
        for target in ["openai", "gemini"]:
            schema, _ = self.run_export("{\n## First.\na: P, b: P }", target, "type P { n: int }")
            self.assertEqual(schema["properties"]["a"], {"description": "First.", "anyOf": [{"$ref": "#/$defs/P"}]})

    def test_an_export_error_has_a_path_and_a_hint(self):
        def make_record(count, suffix):
            return "{ %s }" % ", ".join(f"f{n}{suffix}" for n in range(count))

        for output, target, declarations, phrases in [
            ("text", "anthropic", "", ["free text", "export for json-schema"]),
            ("[int]", "openai", "", ["one object at the root", "output { answer"]),
            ('{ k: "a" } | { k: "b" }', "openai", "", ["one object at the root"]),
            ("{ m: { [string]: int } }", "anthropic", "", ["$.m:", "unique by key"]),
            ('{ m: { ["a" | "b"]: int } }', "openai", "", ["$.m:", "else drop"]),
            ("{ l: [any] }", "openai", "", ["$.l[]:", "replace `any`"]),
            ("{ a: P, b: exact P }", "openai", "type P { n?: int }", ["$.a.n:", "| null"]),
            ("Tree", "anthropic", TREE % "?", ["$.children[]:", "contains itself"]),
            ("Tree", "gemini", TREE % "", ["optional field"]),
            ("{ a: " * 11 + "int" + " }" * 11, "openai", "", ["10 deep"]),
            (make_record(5001, ": int"), "openai", "", ["at most 5000 properties"]),
            (make_record(25, "?: int"), "anthropic", "", ["at most 24 optional"]),
            (make_record(17, ": int | null"), "anthropic", "", ["at most 16 unions"]),
        ]:
            with self.subTest(f"{output[:40]} for {target}"):
                self.assert_error(self.make_arguments(output, target, declarations), *phrases)

    def test_a_type_at_the_limit_is_exported(self):
        self.assertIn("Tree", self.run_export("Tree", "gemini", TREE % "?")[0]["$defs"])
        self.assertIn("Tree", self.run_export("Tree", "openai", TREE % "")[0]["$defs"])
        self.assertEqual(self.run_export("{ a: " * 10 + "int" + " }" * 10, "openai")[1], [])


class GivenData(ExportTest):
    def test_without_data_a_ref_stays_local(self):
        schema, local = self.run_export("{ id: ref rows by id }", "openai", ROWS)
        self.assertEqual((schema["properties"]["id"], local), ({"type": "string"}, ["$.id an id from rows"]))

    def test_a_ref_exports_only_the_ids_that_it_would_accept(self):
        schema, local = self.run_export(
            '{ id: ref filter(rows, r => r.id != "1") by id }', "openai", ROWS, make_rows(3)
        )
        self.assertEqual((schema["properties"]["id"]["enum"], local), (["0", "2"], []))

    def test_one_per_fixes_the_key_and_the_length_in_that_list_alone(self):
        declarations = ROWS + " type Item { id: string }"
        schema, _ = self.run_export(
            "{ all: [Item] one per rows by id, other: Item }", "gemini", declarations, make_rows(2)
        )
        list_schema = schema["properties"]["all"]
        self.assertEqual((list_schema["minItems"], list_schema["maxItems"]), (2, 2))
        self.assertEqual(list_schema["items"]["properties"]["id"]["enum"], ["0", "1"])
        self.assertEqual(schema["$defs"]["Item"]["properties"]["id"], {"type": "string"})

    def test_ids_over_the_limits_stay_local_and_small_enums_remain(self):
        output = '{ id: ref rows by id, again: ref rows by id, kind: "a" | "b" }'
        for data, has_enum in [
            (make_rows(998), True),
            (make_rows(999), False),
            (make_rows(250, 70), True),
            (make_rows(251, 70), False),
        ]:
            schema, local = self.run_export(output, "openai", ROWS, data)
            self.assertEqual("enum" in schema["$defs"]["Id"], has_enum)
            self.assertEqual(local == [], has_enum)
            self.assertEqual(schema["properties"]["kind"]["enum"], ["a", "b"])

    def test_an_empty_list_produces_no_empty_enum(self):
        schema, local = self.run_export("{ id?: ref rows by id }", "gemini", ROWS, make_rows(0))
        self.assertEqual(
            (schema["properties"]["id"], local), ({"type": "string"}, ["$.id an id from rows, which is empty"])
        )

    def test_bad_data_is_an_error(self):
        self.assert_error(
            self.make_arguments("{ id: ref rows by id }", "openai", ROWS, {"rows": [{"id": 1}]}), "rows[0].id"
        )


class RoundTrip(ExportTest):
    def assert_round_trip(self, output, declarations, target, answer, value, invalid):
        """The exported schema accepts `answer` and rejects `invalid`, and the guard maps `answer` to `value`."""
        self.write("exported.json", self.run_export(output, target, declarations)[0])
        self.gatelang("validate", "exported.json", stdin=answer)
        self.gatelang("validate", "exported.json", stdin=invalid, status=1)
        self.assertEqual(self.gatelang("check", "r.guard", "--json", stdin=answer).json()["value"], value)

    def test_null_is_read_as_an_absent_optional_field(self):
        leaf = {"name": "b", "children": None}
        answer = {"tree": {"name": "a", "children": [leaf]}, "n": None, "kept": None, "m": {"a": 1, "b": None}}
        value = {"tree": {"name": "a", "children": [{"name": "b"}]}, "kept": None, "m": {"a": 1}}
        output = '{ tree: Tree, n?: 1 | 2, kept?: exact (int | null), m: { ["a" | "b"]: int else drop } }'
        self.assert_round_trip(output, TREE % "?", "openai", answer, value, value)

    def test_a_tagged_union(self):
        answer = {"v": {"k": "b", "s": "x"}}
        for target in TARGETS:
            output = '{ v: { k: "a", n: int } | { k: "b", s: string } }'
            self.assert_round_trip(output, "", target, answer, answer, {"v": {"k": "a", "s": "x"}})

    def test_a_non_object_root(self):
        for output, answer, value in [("[int]", "[1]", [1]), ('"a" | "b"', '"a"', "a"), ("int", "3", 3)]:
            for target in ["json-schema", "anthropic", "gemini"]:
                self.assert_round_trip(output, "", target, answer, value, "{}")

    def test_a_json_schema_of_several_files_in_draft_7(self):
        self.write("line.json", {"type": "object", "properties": {"n": {"type": "integer"}}, "required": ["n"]})
        noted = {"allOf": [{"$ref": "line.json"}, {"properties": {"note": {"type": "string"}}}]}
        properties = {"line": {"$ref": "#/definitions/Noted"}, "tag": {"oneOf": [{"const": "a"}, {"type": "integer"}]}}
        draft = {"$schema": "http://json-schema.org/draft-07/schema#", "definitions": {"Noted": noted}}
        self.write("s.json", {**draft, "type": "object", "properties": properties, "required": ["line"]})
        value = {"line": {"n": 1}}
        for target in TARGETS:
            answer = {"line": {"n": 1, "note": None}, "tag": None} if target == "openai" else value
            self.assert_round_trip('schema "s.json"', "", target, answer, value, {**answer, "line": {"note": "x"}})
        self.assert_error(self.make_arguments('exact schema "s.json"', "openai"), "remove `exact`")

    def test_a_with_block_is_merged_into_the_exported_schema(self):
        properties = {"id": {"type": "string"}, "n": {"type": "integer", "multipleOf": 2}, "twice": {"type": "integer"}}
        self.write("s.json", {"type": "object", "properties": properties, "required": ["id", "n", "twice"]})
        output = 'schema "s.json" with { id: ref rows by id  twice = n * 2  rule small: n < 9 }'
        schema, local = self.run_export(output, "openai", ROWS, make_rows(2))
        self.assertEqual(schema["properties"], {"n": properties["n"], "id": {"type": "string", "enum": ["0", "1"]}})
        self.assertIn("$ rule small: n < 9", local)

    def test_an_export_passes_the_tool_definition_checks(self):
        rules = self.write("validator.guard", "")
        for example in ["invoices", "order", "recipe", "tool"]:
            for target in TARGETS[1:]:
                exported = self.gatelang("export", ROOT / "examples" / example / f"{example}.guard", "--for", target)
                field = f'error = schema_fault(s) ?? subset_fault(s, "{target}")'
                self.write(rules, f"guard g v1 {{ junk off output {{ s: any, {field} }} }}")
                result = self.gatelang("check", rules, "--json", stdin={"s": exported.json()}).json()
                self.assertIsNone(result["value"]["error"])
