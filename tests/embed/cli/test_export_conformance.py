"""Each export conforms to its provider's subset of JSON Schema."""

import json
import os
import random

from harness import CommandTest, json_lines

STD_TOOL_TYPES = {"openai": "OpenAIResponsesTool", "anthropic": "AnthropicTool", "gemini": "GeminiTool"}
LEAF_SCHEMAS = [
    {"type": "string", "minLength": 1, "maxLength": 9, "default": "a"},
    {"type": "string", "pattern": "^[\\p{L} ]+$"},
    {"type": "string", "pattern": "(?i)\\A[a-c]\\b(?!x)"},
    {"type": "string", "format": "uri", "description": "A link."},
    {"type": "integer", "exclusiveMinimum": 0, "multipleOf": 2, "default": 4},
    {"type": ["number", "null"], "maximum": 3},
    {"type": ["string", "null"], "enum": ["a", "b", None]},
    {"enum": ["a", 1, 2.5, True]},
    {"const": "x"},
    {"type": "boolean", "not": {"const": False}},
    {"type": "array"},
    {"$ref": "#/$defs/Point"},
    {"$ref": "#/$defs/Point", "description": "An origin.", "default": {"x": 0}},
    {"allOf": [{"$ref": "#/$defs/Point"}, {"properties": {"y": {"type": "integer"}}}]},
]
POINT_SCHEMA = {"type": "object", "properties": {"x": {"type": "integer"}}, "required": ["x"]}


def make_object(properties, required=None):
    return {"type": "object", "properties": properties, "required": list(properties if required is None else required)}


def generate_object(generator, depth):
    keys = generator.sample(["a", "b_2", "c-d", "e.f"] * 8 + ["unit price ($)"], generator.randrange(1, 4))
    properties = {key: generate_schema(generator, depth) for key in keys}
    return make_object(properties, [key for key in properties if generator.random() < 0.6])


def generate_schema(generator, depth):
    match generator.randrange(8) if depth > 0 else None:
        case 0:
            return generate_object(generator, depth - 1)
        case 1:
            return {"type": "array", "items": generate_schema(generator, depth - 1), "minItems": 2, "uniqueItems": True}
        case 2:
            return {"type": "array", "prefixItems": [generate_schema(generator, depth - 1)], "items": False}
        case 3:
            return {generator.choice(["anyOf", "oneOf"]): [generate_schema(generator, depth - 1) for _ in range(2)]}
    return generator.choice(LEAF_SCHEMAS)


def generate_root(generator):
    root = generate_object(generator, 2)
    definitions = {"$defs": {"Point": POINT_SCHEMA, "Root": root}}
    wrappers = [{"$ref": "#/$defs/Root"}, {"allOf": [{"$ref": "#/$defs/Root"}]}, {**root, "not": {"required": ["z"]}}]
    return generator.choice([root, root, *wrappers]) | definitions


def make_tool(provider, schema):
    return {"name": "f"} | {
        "openai": {"type": "function", "strict": True, "parameters": schema},
        "anthropic": {"strict": True, "input_schema": schema},
        "gemini": {"parametersJsonSchema": schema},
    }[provider]


class ExportConformance(CommandTest):
    def run_export(self, schema, provider, status=0):
        return self.gatelang("export", self.write("s.json", schema), "--for", provider, status=status)

    def export_property(self, schema, provider):
        return self.run_export(make_object({"v": schema}), provider).json()["properties"]["v"]

    def test_every_export_passes_its_std_tools_type(self):
        generator = random.Random(int(os.environ.get("SEED", "1")))
        schemas = [generate_root(generator) for _ in range(60)]
        for provider, type_name in STD_TOOL_TYPES.items():
            runs = [self.run_export(schema, provider, status=None) for schema in schemas]
            for run in runs:
                self.assertTrue(run.status == 0 or "cannot export" in run.err, run.err)
            tools = [json.dumps(make_tool(provider, run.json())) for run in runs if run.status == 0]
            self.assertGreater(len(tools), len(schemas) / 2)
            rules = self.write("tool.guard", f'import "std/tools"\nguard tool v1 {{ output {type_name} }}')
            log = self.write("log.jsonl", json_lines(*({"content": tool} for tool in tools)))
            for tool, result in zip(tools, self.gatelang("replay", rules, log, "--each").json_lines(), strict=True):
                self.assertEqual((result["ok"], result["findings"]), (True, []), tool)

    def test_tool_without_parameters(self):
        for schema in [{"type": "object"}, {"type": "object", "properties": {}}]:
            for provider in ["openai", "anthropic"]:
                exported = self.run_export(schema, provider).json()
                self.assertEqual((exported["properties"], exported["additionalProperties"]), ({}, False))
        self.assertIn("replace the map", self.run_export(make_object({"v": {"type": "object"}}), "openai", 2).err)

    def test_removed_default_is_in_description(self):
        for provider in STD_TOOL_TYPES:
            for type_name, default in [("integer", 37), ("string", ""), ("null", None)]:
                exported = self.export_property({"type": type_name, "default": default}, provider)
                self.assertEqual(exported, {"type": type_name, "description": f"(default: {json.dumps(default)})"})

    def test_defaulted_union_tag_stays_required(self):
        branches = [
            make_object({"kind": {"const": kind, "default": kind}, key: {"type": "string"}}, [key])
            for kind, key in [("card", "last4"), ("bank", "iban")]
        ]
        schema = {"oneOf": branches, "discriminator": {"propertyName": "kind"}}
        for provider in ["openai", "anthropic"]:
            for branch in self.export_property(schema, provider)["anyOf"]:
                self.assertIn("kind", branch["required"])
                self.assertEqual(branch["properties"]["kind"]["type"], "string")
        self.write("imported.guard", self.gatelang("import", "s.json").out)
        self.gatelang("check", "imported.guard", stdin={"v": {"kind": "card", "last4": "1"}})
        self.gatelang("check", "imported.guard", stdin={"v": {"kind": "bank", "last4": "1"}}, status=1)

    def test_python_pattern_is_rewritten(self):
        schema = {"type": "string", "pattern": "(?i)\\Aab\\Z"}
        for target in ["json-schema", "openai"]:
            self.assertEqual(self.export_property(schema, target)["pattern"], "^[Aa][Bb]$")
        self.write("imported.guard", self.gatelang("import", "s.json").out)
        self.gatelang("check", "imported.guard", stdin={"v": "aB"})

    def test_unicode_property_stays_local_for_openai(self):
        self.assertNotIn("pattern", self.export_property({"type": "string", "pattern": "\\p{L}"}, "openai"))

    def test_enum_is_split_by_type_for_anthropic(self):
        exported = self.export_property({"type": ["string", "null"], "enum": ["a", None]}, "anthropic")
        self.assertEqual(exported, {"anyOf": [{"type": "string", "enum": ["a"]}, {"type": "null"}]})

    def test_rejected_parameter_name_is_an_error(self):
        for provider in ["anthropic", "gemini"]:
            run = self.run_export(make_object({"unit price": {"type": "number"}}), provider, status=2)
            self.assertIn("parameter name", run.err)

    def test_anthropic_limits_apply_to_the_entire_request(self):
        rules = self.write("tools.guard", 'import "std/tools"\nguard tools v1 { output AnthropicTools }')
        for tool_count, optional_count, is_strict, status in [
            (20, 1, True, 0),
            (21, 0, True, 1),
            (2, 12, True, 0),
            (5, 5, True, 1),
            (21, 2, False, 0),
        ]:
            properties = {f"p{index}": {"type": "string"} for index in range(optional_count)}
            schema = make_object(properties, []) | {"additionalProperties": False}
            tools = [{"name": f"f{index}", "strict": is_strict, "input_schema": schema} for index in range(tool_count)]
            self.gatelang("check", rules, stdin=tools, status=status)
