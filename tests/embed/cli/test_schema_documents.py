"""Which documents are schemas, wrappers around schemas, identifiers, and `format` in guards."""

from harness import CommandTest

COUNT = {
    "type": "object",
    "properties": {"n": {"$ref": "#/$defs/count"}},
    "required": ["n"],
    "$defs": {"count": {"type": "integer"}},
}
WRAPPER = {"name": "answer", "description": "A count.", "strict": True, "schema": COUNT}
CHAT_FORMAT = {"type": "json_schema", "json_schema": WRAPPER}
RESPONSES_FORMAT = {"type": "json_schema", **WRAPPER}


class SchemaDocumentTest(CommandTest):
    def test_document_without_keywords_is_an_error_for_guards_and_a_warning_for_validate(self):
        self.write("rules.guard", 'guard g v1 { output schema "s.json" }')
        for document in (
            {"def": {"shape": {}}, "kind": "object"},
            {"def": {"type": "object", "shape": {}}, "type": "object"},
            {"title": "Dune", "year": 1965},
            {"name": "lookup", "description": "A tool.", "parameters": COUNT},
            {"name": "answer", "schema": {"n": "integer"}},
            {"x-kind": "order"},
        ):
            with self.subTest(document):
                self.write("s.json", document)
                self.assert_error(["check", "s.json"], "not a JSON Schema", stdin={})
                self.assert_error(["check", "rules.guard"], "not a JSON Schema", stdin={})
                self.assertIn("warning", self.gatelang("validate", "s.json", stdin={}).err)

    def test_schemas_that_accept_everything_stay_valid(self):
        for document in ({}, True, {"title": "Any", "x-kind": 1}, {"$schema": "http://json-schema.org/schema#"}):
            with self.subTest(document):
                self.write("s.json", document)
                self.gatelang("check", "s.json", stdin={"a": 1})
                self.assertEqual(self.gatelang("validate", "s.json", stdin={"a": 1}).err, "")

    def test_fragment_selects_a_schema_in_another_kind_of_document(self):
        self.write("api.json", {"openapi": "3.0.3", "components": {"schemas": {"Id": {"type": "integer"}}}})
        self.write("rules.guard", 'guard g v1 { output [schema "api.json#/components/schemas/Id"] }')
        self.gatelang("check", "rules.guard", stdin=[1])
        self.gatelang("check", "rules.guard", stdin=["a"], status=1)

    def test_wrappers_are_unwrapped(self):
        self.write("rules.guard", 'guard g v1 { output schema "s.json" }')
        for document in (
            WRAPPER,
            CHAT_FORMAT,
            RESPONSES_FORMAT,
            {"response_format": CHAT_FORMAT},
            {"text": {"format": RESPONSES_FORMAT}},
        ):
            self.write("s.json", document)
            for command in (["check", "s.json"], ["check", "rules.guard"], ["validate", "s.json"]):
                with self.subTest(document=document, command=command):
                    self.gatelang(*command, stdin={"n": 1})
                    self.gatelang(*command, stdin={"n": "many"}, status=1)

    def test_fragment_may_start_at_the_wrapper(self):
        self.write("s.json", WRAPPER)
        self.write("rules.guard", 'guard g v1 { output schema "s.json#/schema" }')
        self.gatelang("check", "rules.guard", stdin={"n": 1})
        self.gatelang("check", "rules.guard", stdin={"n": "many"}, status=1)

    def test_schema_with_an_unknown_keyword_named_schema_is_not_a_wrapper(self):
        self.write("s.json", {"type": "array", "schema": {"type": "string"}})
        self.gatelang("validate", "s.json", stdin=[])

    def test_guards_enforce_format_unless_disabled(self):
        self.write("s.json", {"type": "object", "properties": {"to": {"type": "string", "format": "email"}}})
        self.write("rules.guard", 'guard g v1 { output schema "s.json" }')
        answer = {"to": "the customer"}
        for rules in ("s.json", "rules.guard"):
            self.assertEqual(self.gatelang("check", rules, "--json", stdin=answer, status=1).json()["code"], "format")
            self.gatelang("check", rules, "--no-formats", stdin=answer)
        self.gatelang("validate", "s.json", stdin=answer)

    def test_identifiers_retain_empty_segments_and_lose_dot_segments(self):
        definitions = {
            "double": {"$id": "https://example.com/a//b", "type": "integer"},
            "single": {"$id": "https://example.com/a/b", "type": "string"},
        }
        for reference, valid, invalid in (
            ("a/b", '"text"', "1"),
            ("a//b", "1", '"text"'),
            ("../a/./c/../b", '"text"', "1"),
            ("a//c/../b", "1", '"text"'),
            ("a//../b", '"text"', "1"),
        ):
            with self.subTest(reference):
                self.write("s.json", {"$id": "https://example.com/root", "$defs": definitions, "$ref": reference})
                self.gatelang("validate", "s.json", stdin=valid)
                self.gatelang("validate", "s.json", stdin=invalid, status=1)

    def test_utf16_schema_names_the_encoding(self):
        self.write("s.json", '{"type": "object"}'.encode("utf-16"))
        self.assert_error(["validate", "s.json"], "UTF-16")
