"""The authoring commands, on guards that are built from JSON Schemas."""

from harness import CommandTest, json_lines

COUNT = {"type": "integer", "minimum": 1, "maximum": 10}
SCHEMA = {"type": "object", "properties": {"n": COUNT}, "required": ["n"]}


class SchemaGuards(CommandTest):
    def write_guard(self, amendments="", schema=SCHEMA, name="r.guard"):
        self.write("s.json", schema)
        return self.write(name, f'guard g v1 {{ output schema "s.json" {amendments} }}')

    def run_export(self, rules, target="json-schema", *options):
        return self.gatelang("export", rules, "--for", target, "--json", *options).json()

    def test_a_retyped_field_is_exported_with_the_tighter_limits(self):
        exported = self.run_export(self.write_guard("with { n: int in 0..8 where it % 2 == 0 }"))["schema"]
        self.assertEqual(exported["properties"]["n"], {**COUNT, "maximum": 8, "multipleOf": 2})

    def test_an_open_object_stays_open(self):
        keywords = {"additionalProperties": {"type": "string"}, "minProperties": 2}
        exported = self.run_export(self.write_guard("with { rule r: n > 1 }", {**SCHEMA, **keywords}))["schema"]
        self.assertEqual({key: exported[key] for key in keywords}, keywords)

    def test_a_format_is_listed_only_if_it_is_enforced(self):
        rules = self.write_guard(schema={"type": "object", "properties": {"d": {"type": "string", "format": "uri"}}})
        local_check = {"path": "$.d", "check": 'format: "uri"'}
        self.assertNotIn(local_check, self.run_export(rules, "openai", "--no-formats")["local"])
        self.assertIn(local_check, self.run_export(rules, "openai")["local"])

    def test_an_unsatisfiable_alternative_is_ignored(self):
        optional = {"anyOf": [{"not": {}}, {"type": "string"}]}
        rules = self.write_guard(schema={"type": "object", "properties": {"s": optional}})
        self.assertEqual(
            self.run_export(rules, "anthropic")["schema"]["properties"]["s"], {"anyOf": [{"type": "string"}]}
        )
        self.assertIn("expected a string", self.gatelang("check", rules, stdin={"s": 3}, status=1).out)

    def test_a_warning_rule_is_not_a_breaking_change(self):
        old, new = self.write_guard(name="old.guard"), self.write_guard("with { rule r: n > 1 else warn }")
        self.assertNotIn("JSON Schema", self.gatelang("diff", old, new).out)

    def test_two_schemas_are_compared_regardless_of_file_name(self):
        old = self.write("order.json", SCHEMA)
        self.gatelang("diff", old, self.write("same.json", SCHEMA))
        narrower = self.write("next.json", {**SCHEMA, "properties": {"n": {**COUNT, "maximum": 5}}})
        self.assertIn("$.n", self.gatelang("diff", old, narrower, status=1).out)

    def test_a_report_never_overwrites_a_file_that_the_rules_use(self):
        self.write_guard(name="common.guard")
        rules = self.write("main.guard", 'import "common.guard" test "t" { answer { n: 1 } expect ok }')
        log = self.write("log", json_lines({"content": "no"}))
        before = self.read("s.json"), self.read("common.guard")
        self.gatelang("replay", rules, log, "--rejected", "common.guard", status=2)
        self.gatelang("replay", rules, log, "--html", "s.json", status=2)
        self.gatelang("test", rules, "--junit", "s.json", status=2)
        self.assertEqual((self.read("s.json"), self.read("common.guard")), before)
