"""Undeclared tool arguments, for each way in which a schema can declare keys."""

import json

from harness import CommandTest

INTEGER = {"type": "integer"}


def make_object(*keys, **properties):
    return {"type": "object", "properties": {**dict.fromkeys(keys, INTEGER), **properties}}


def make_variant(kind, *keys):
    return {**make_object(*keys, kind={"const": kind}), "required": ["kind"]}


class ToolArgumentsSchemaTest(CommandTest):
    def check_call(self, schema, arguments):
        self.write("tools.json", [{"name": "run", "input_schema": schema}])
        call = {"id": "c", "type": "function", "function": {"name": "run", "arguments": json.dumps(arguments)}}
        response = {"choices": [{"finish_reason": "tool_calls", "message": {"tool_calls": [call]}}]}
        return self.gatelang("tools", "tools.json", "--json", stdin=response, status=None).json()["calls"][0]["result"]

    def test_undeclared_key_fails_at_every_depth(self):
        tagged = [make_variant("x", "a"), make_variant("y", "b")]
        condition = {"if": {"required": ["a"]}, "then": make_object("b")}
        for name, (schema, declared, undeclared) in {
            "record": (make_object("a"), {"a": 1}, {"a": 1, "z": 2}),
            "empty properties": (make_object(), {}, {"z": 2}),
            "allOf": ({"allOf": [make_object("a"), make_object("b")]}, {"a": 1, "b": 2}, {"a": 1, "z": 2}),
            "anyOf": ({"anyOf": [make_object("a"), make_object("b")]}, {"a": 1, "b": 2}, {"a": 1, "z": 2}),
            "nullable": ({"anyOf": [make_object("a"), {"type": "null"}]}, {"a": 1}, {"z": 2}),
            "tagged": ({"oneOf": tagged}, {"kind": "x", "a": 1}, {"kind": "x", "b": 1}),
            "tagged with shared keys": (
                {**make_object("c"), "oneOf": tagged},
                {"kind": "x", "a": 1, "c": 2},
                {"kind": "x", "b": 1},
            ),
            "if": ({**make_object("a"), **condition}, {"a": 1, "b": 2}, {"a": 1, "z": 2}),
            "required only": ({**make_object(), "required": ["a"]}, {"a": 1}, {"a": 1, "z": 2}),
            "tuple": (
                make_object(t={"prefixItems": [make_object("a"), make_object("b")]}),
                {"t": [{"a": 1}, {"b": 2}]},
                {"t": [{"b": 2}]},
            ),
            "map values": ({"additionalProperties": make_object("a")}, {"k": {"a": 1}}, {"k": {"z": 1}}),
            "pattern values": ({"patternProperties": {"^k": make_object("a")}}, {"k": {"a": 1}}, {"k": {"z": 1}}),
        }.items():
            nested = {**make_object(rows={"items": {"$ref": "#/$defs/row"}}), "$defs": {"row": schema}}
            for root, wrap in ((schema, lambda value: value), (nested, lambda value: {"rows": [value]})):
                with self.subTest(name=name, is_nested=root is nested):
                    self.assertEqual(self.check_call(root, wrap(declared))["value"], wrap(declared))
                    self.assertEqual(self.check_call(root, wrap(undeclared))["code"], "unknown_key")

    def test_root_without_properties_declares_no_argument(self):
        for schema in ({"type": "object"}, {}):
            self.assertTrue(self.check_call(schema, {})["ok"])
            self.assertEqual(self.check_call(schema, {"z": 1})["code"], "unknown_key")

    def test_explicitly_allowed_keys_are_retained(self):
        arguments = {"a": 1, "z": {"y": 2}}
        for schema in (
            {**make_object("a"), "additionalProperties": True},
            {**make_object("a"), "unevaluatedProperties": {"type": "object"}},
            {**make_object("a"), "patternProperties": {"^z": {}}},
            {"allOf": [make_object("a")], "additionalProperties": True},
            make_object("a", z={"type": "object"}),
            make_object("a", z={"anyOf": [make_object("b"), {"type": "object"}]}),
        ):
            with self.subTest(schema):
                self.assertEqual(self.check_call(schema, arguments)["value"], arguments)

    def test_key_variant_is_coerced_and_typo_suggests_the_declared_key(self):
        for schema in (
            make_object("max_count"),
            {"allOf": [make_object("max_count"), make_object("b")]},
            {**make_object("a"), "anyOf": [make_object("b"), make_object("max_count")]},
        ):
            with self.subTest(schema):
                self.assertEqual(self.check_call(schema, {"maxCount": 1})["value"], {"max_count": 1})
                self.assertIn("max_count", self.check_call(schema, {"max_cuont": 1})["findings"][-1]["message"])

    def test_call_markup_in_an_allowed_key_is_junk(self):
        schema = {**make_object("a"), "additionalProperties": True}
        self.assertEqual(self.check_call(schema, {"state</arg_key>": "unpaid"})["gate"], "junk")
