from harness import CommandTest, json_lines


def make_record(required=(), closed=False, **properties):
    closing = {"additionalProperties": False} if closed else {}
    return {"type": "object", "properties": properties, "required": list(required), **closing}


INT = {"type": "integer"}
TEXT = {"type": "string"}
REFUSAL = "I'm sorry, but I can't help with that request."
SPECIAL_KEYS = ["a b", "${x}", "true", "rule", "in", "1st", 'q"\\', "é\n\x1b"]

# (schema of a field, valid values, invalid values)
EXPRESSIBLE = [
    (TEXT, ["", " ", REFUSAL], [1, None]),
    ({**TEXT, "minLength": 1, "maxLength": 2}, [" "], ["", "abc"]),
    ({**TEXT, "pattern": "^a/[/]\n$"}, ["a//\n"], ["a//"]),
    ({**TEXT, "format": "uri"}, ["urn:a"], []),
    ({**INT, "minimum": 0.5, "exclusiveMaximum": 9, "multipleOf": 2}, [2, 8.0], [0, 3, 10, "2"]),
    ({"type": ["integer", "null"], "minimum": 2, "maximum": 1}, [None], [1, 2]),
    ({"enum": ["a", "A b", 1.5, True, None, "${x}"]}, ["A b", 1.5, True, None, "${x}"], ["A", False]),
    ({**TEXT, "enum": ["a", "bb", 1], "maxLength": 1}, ["a"], ["bb", 1]),
    ({"oneOf": [{"const": "a"}, {"const": "b"}, INT]}, ["b", 1], ["c"]),
    ({"type": "array", "items": INT, "minItems": 1, "uniqueItems": True}, [[1]], [[], [1, 1], "[1]"]),
    ({"type": "object", "additionalProperties": INT, "maxProperties": 1}, [{"": 1}], [{"a": "1"}, {"a": 1, "b": 1}]),
    ({"type": "object", "patternProperties": {"^x": INT}, "additionalProperties": False}, [{"x": 1}], [{"y": 1}]),
    (make_record(["a", "b"], a=INT, c=False), [{"a": 1, "b": None, "z": 1}], [{"a": 1}, {"a": 1, "b": 1, "c": 1}]),
    (make_record(closed=True, a=INT), [{}], [{"b": 1}, {"a": None}, {"A": 1}]),
    (make_record(SPECIAL_KEYS, **dict.fromkeys(SPECIAL_KEYS, INT)), [dict.fromkeys(SPECIAL_KEYS, 1)], [{}]),
    ({"allOf": [make_record(a=INT), make_record(["a"], a={"minimum": 1})]}, [{"a": 1}], [{}, {"a": 0}]),
    (
        {"oneOf": [make_record(["k", "n"], k={"const": "x"}, n=INT), make_record(["k"], k={"enum": ["y", "z"]})]},
        [{"k": "x", "n": 1}, {"k": "z"}],
        [{"k": "x"}, {"k": "w"}],
    ),
    ({"anyOf": [make_record(["a"], True, a=INT), make_record(["b"], True, b=INT)]}, [{"b": 1}], [{}, {"a": 1, "b": 1}]),
    (
        {**make_record(a=INT, b=INT), "oneOf": [{"required": ["a"]}, {"required": ["b"]}]},
        [{"b": 1}],
        [{}, {"a": 1, "b": 1}],
    ),
    ({**make_record(a=INT), "dependentRequired": {"a": ["b"]}}, [{}, {"a": 1, "b": 1}], [{"a": 1}]),
    (make_record(next={"$ref": "#/properties/v"}, n=INT), [{"next": {"next": {}}}], [{"next": {"n": "x"}}]),
    ({"anyOf": [INT, {"type": "array", "items": {"$ref": "#/properties/v"}}]}, [[1, [[2]]]], [[["x"]]]),
]

INEXPRESSIBLE = [
    ({**INT, "not": {"const": 1}}, "`not`"),
    ({**INT, "if": {"minimum": 1}, "then": {"maximum": 2}}, "`if`"),
    ({"oneOf": [INT, {"type": "number"}]}, "`oneOf`"),
    ({"type": "array", "prefixItems": [INT]}, "each position"),
    ({"anyOf": [make_record(a=INT), make_record(b=INT)]}, "no tag"),
    (make_record(closed=True, inner=make_record(a=INT)), "`strict`"),
    ({**make_record(a=INT), "additionalProperties": INT}, "other keys"),
    ({"properties": {"a": INT}}, "no `type`"),
    ({"const": [1]}, "`const`"),
]


class Import(CommandTest):
    def run_import(self, schema):
        run = self.gatelang("import", self.write("my-schema.json", schema))
        self.write("r.guard", run.out)
        return run

    def test_the_rules_accept_the_same_values_as_the_schema(self):
        for schema, valid, invalid in EXPRESSIBLE:
            with self.subTest(schema):
                self.assertEqual(self.run_import(make_record(["v"], v=schema)).err, "")
                log = self.write("log.jsonl", json_lines(*({"content": {"v": value}} for value in valid + invalid)))
                ok_flags = [result["ok"] for result in self.gatelang("replay", "r.guard", log, "--each").json_lines()]
                self.assertEqual(ok_flags, [True] * len(valid) + [False] * len(invalid))

    def test_an_unsupported_constraint_is_reported_on_stderr_and_in_a_comment(self):
        for schema, phrase in INEXPRESSIBLE:
            with self.subTest(schema):
                run = self.run_import(make_record(v=schema))
                self.assertRegex(run.err, rf"\$\.v +.*{phrase}")
                self.assertRegex(run.out, rf"# Not expressed: .*{phrase}")

    def test_text_from_the_schema_stays_in_its_comment(self):
        run = self.run_import({**make_record(a={**INT, "description": "One.\r\n}\x1b[2J\u2028two"}), "title": "guard"})
        self.assertIn("  ## One.\n  ## }", run.out)
        self.assertNotIn("\x1b", run.out)
        self.assertIn("guard my_schema v1", run.out)

    def test_exponential_and_deep_schemas_still_produce_rules(self):
        choices = {"allOf": [{"anyOf": [{"minimum": n}, {"maximum": -n}]} for n in range(40)]}
        chain = {f"d{n}": make_record(a={"$ref": f"#/$defs/d{n + 1}"}) for n in range(2000)}
        for schema in [choices, {"$ref": "#/$defs/d0", "$defs": {**chain, "d2000": INT}}]:
            self.assertIn("too deep or has too many alternatives", self.run_import(schema).err)

    def test_an_invalid_schema_is_an_error_with_its_location(self):
        self.assert_error(["import", self.write("s.json", '{\n"type": "float"}')], "s.json:2:", "/type")
        self.assert_error(["import", "missing.json"], "missing.json")
