"""The forms of drafts 4, 6 and 2019-09, and of OpenAPI 3.0."""

from harness import CommandTest

DRAFT4 = {"$schema": "http://json-schema.org/draft-04/schema#"}
DRAFT6 = {"$schema": "http://json-schema.org/draft-06/schema#"}
DRAFT2019 = {"$schema": "https://json-schema.org/draft/2019-09/schema"}
DRAFT2020 = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
INTEGER = {"type": "integer"}
OPEN_RANGE = {"exclusiveMinimum": True, "minimum": 0, "maximum": 5, "exclusiveMaximum": False}


def make_object_schema(field, **keywords):
    return {"type": "object", "properties": {"v": field}, "required": ["v"], **keywords}


class SchemaDialectTest(CommandTest):
    def assert_validity(self, schema, valid, invalid, commands=("check", "validate")):
        self.write("s.json", schema)
        for command in commands:
            for status, values in enumerate((valid, invalid)):
                for value in values:
                    with self.subTest(schema=schema, command=command, value=value):
                        self.gatelang(command, "s.json", stdin={"v": value}, status=status)

    def test_boolean_exclusive_bounds(self):
        for dialect in (DRAFT4, {}):
            self.assert_validity(make_object_schema(OPEN_RANGE, **dialect), [0.5, 5], [0, 6])

    def test_only_guards_read_a_form_that_contradicts_the_declared_draft(self):
        self.assert_validity(make_object_schema(OPEN_RANGE, **DRAFT2020), [1], [0], commands=["check"])
        self.assert_error(["validate", "s.json"], "must be a number")

    def test_array_items(self):
        pair = {"items": [INTEGER, {"type": "boolean"}], "additionalItems": False}
        for dialect in (DRAFT4, DRAFT6, DRAFT2019, {}):
            self.assert_validity(make_object_schema(pair, **dialect), [[1, True]], [[True, 1], [1, True, 2]])

    def test_answer_with_an_items_field_is_not_a_tuple_schema(self):
        self.write("s.json", {"items": [{"sku": "A"}], "total": 3})
        self.assert_error(["check", "s.json"], "`/items` must be one schema")

    def test_id_and_definitions(self):
        definitions = {"count": {"id": "#count", **INTEGER}}
        for dialect in (DRAFT4, {}):
            for reference in ("#count", "https://example.com/s#/definitions/count"):
                keywords = {"id": "https://example.com/s", "definitions": definitions, **dialect}
                self.assert_validity(make_object_schema({"$ref": reference}, **keywords), [1], [0.5])

    def test_id_used_as_a_label_does_not_break_references(self):
        definitions = {"count": INTEGER, "list": {"id": "list", "items": {"$ref": "#/definitions/count"}}}
        for dialect in (DRAFT4, {}):
            schema = make_object_schema({"$ref": "#/definitions/list"}, definitions=definitions, **dialect)
            self.assert_validity(schema, [[1]], [[0.5]])

    def test_dependencies(self):
        schema = make_object_schema({"dependencies": {"a": ["b"]}}, **DRAFT4)
        self.assert_validity(schema, [{"a": 1, "b": 2}], [{"a": 1}])

    def test_const_in_draft_4_is_enforced_only_by_guards(self):
        schema = make_object_schema({"const": 1}, **DRAFT4)
        self.assert_validity(schema, [1], [2], commands=["check"])
        self.assert_validity(schema, [2], [], commands=["validate"])

    def test_recursive_reference_resolves_to_the_outermost_anchor(self):
        tree = {"$id": "tree", "$recursiveAnchor": True, "properties": {"v": {"$recursiveRef": "#"}}}
        strict = {"$recursiveAnchor": True, "$ref": "tree", "maxProperties": 1, "$defs": {"tree": tree}}
        for dialect in (DRAFT2019, {}):
            self.assert_validity({**strict, **dialect}, [{"v": {}}], [{"v": {"a": 1, "b": 2}}])

    def test_contains_evaluates_no_item_in_2019(self):
        field = {"contains": INTEGER, "unevaluatedItems": False}
        self.assert_validity(make_object_schema(field, **DRAFT2019), [], [[1]])
        self.assert_validity(make_object_schema(field, **DRAFT2020), [[1]], [])

    def test_guards_read_nullable(self):
        reference = {"$ref": "#/definitions/count"}
        for field in (INTEGER, {**INTEGER, "enum": [1]}, {"const": 1}, reference, {"allOf": [reference]}):
            schema = make_object_schema({**field, "nullable": True}, definitions={"count": INTEGER})
            self.assert_validity(schema, [1, None], [0.5], commands=["check"])
            self.assert_validity(schema, [1], [None], commands=["validate"])

    def test_export_writes_the_current_forms(self):
        self.write("s.json", make_object_schema({"type": "number", "nullable": True, **OPEN_RANGE}))
        self.write("exported.json", self.gatelang("export", "s.json").out)
        for value, status in ((None, 0), (5, 0), (0, 1)):
            self.gatelang("validate", "exported.json", stdin={"v": value}, status=status)
