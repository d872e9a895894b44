"""Tagged `anyOf` and `oneOf`."""

from harness import CommandTest

ARGUMENTS = {"args": {"type": "array", "items": {"$ref": "#"}}}
OPERATORS = ("and", "or", "not")


def make_variant(operator, **properties):
    properties = {**ARGUMENTS, **properties, "op": {"const": operator}}
    return {"type": "object", "properties": properties, "required": ["args", "op"]}


def make_nested_answer(leaf, **fields):
    for _ in range(30):
        leaf = {"args": [leaf], **fields}
    return leaf


def make_payment(kind, field):
    properties = {"kind": {"const": kind, "default": kind, "type": "string"}, field: {"type": "string"}}
    return {"type": "object", "properties": properties, "required": [field]}


PAYMENTS = {
    "$defs": {"card": make_payment("card", "last4"), "bank": make_payment("bank", "iban")},
    "type": "object",
    "properties": {
        "item": {"oneOf": [{"$ref": "#/$defs/card"}, {"$ref": "#/$defs/bank"}]},
        "card": {"$ref": "#/$defs/card"},
    },
}


class SchemaUnionTest(CommandTest):
    def test_recursive_union_stays_within_the_step_limit_when_its_tag_is_last(self):
        variants = [make_variant(operator) for operator in OPERATORS]
        padding = {f"p{index}": {"enum": [1, 2]} for index in range(40)}
        for name, branches in {
            "direct": variants,
            "after many enums": [make_variant(operator, **padding) for operator in OPERATORS],
            "nested unions": [{"anyOf": variants[:2]}, variants[2]],
            "untagged alternative": [*variants, {"type": "object", "required": ["field"]}],
            "allOf": [
                {
                    "type": "object",
                    "allOf": [{"properties": ARGUMENTS}, {"properties": {"op": {"enum": [op]}}, "required": ["op"]}],
                }
                for op in OPERATORS
            ],
        }.items():
            for keyword in ("anyOf", "oneOf"):
                self.write("s.json", {keyword: [*branches, {"type": "string"}]})
                for command in ("check", "validate"):
                    with self.subTest(name=name, keyword=keyword, command=command):
                        self.gatelang(command, "s.json", stdin=make_nested_answer("x", op="not"))
                        for answer in (make_nested_answer(None, op="not"), make_nested_answer(None)):
                            result = self.gatelang(command, "s.json", "--json", stdin=answer, status=1).json()
                            self.assertEqual(result["gate"], "schema")

    def test_one_of_still_rejects_two_matches_that_share_a_tag(self):
        self.write("s.json", {"oneOf": [make_variant("and"), make_variant("or"), make_variant("or")]})
        self.gatelang("validate", "s.json", stdin={"args": [], "op": "and"})
        self.gatelang("validate", "s.json", stdin={"args": [], "op": "or"}, status=1)

    def test_defaulted_tag_is_required_in_a_guard(self):
        self.write("s.json", PAYMENTS)
        answer = {"item": {"kind": "card", "last4": "1234"}}
        self.assertEqual(self.gatelang("check", "s.json", "--json", stdin=answer).json()["value"], answer)
        for item in ({"last4": "1234"}, {"kind": None, "last4": "1234"}, {"kind": "bank", "last4": "1234"}):
            with self.subTest(item):
                self.gatelang("check", "s.json", stdin={"item": item}, status=1)

    def test_defaulted_tag_stays_optional_outside_the_union_and_in_validate(self):
        self.write("s.json", PAYMENTS)
        self.gatelang("check", "s.json", stdin={"card": {"last4": "1234"}})
        self.gatelang("validate", "s.json", stdin={"item": {"last4": "1234"}})
