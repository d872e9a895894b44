from harness import CommandTest, json_lines

ITEM = {"type": "object", "properties": {"n": {"type": "integer"}, "day": {"format": "date"}}, "required": ["n"]}


class Validate(CommandTest):
    def setUp(self):
        super().setUp()
        self.write("item.json", ITEM)

    def test_one_value_is_neither_coerced_nor_salvaged(self):
        self.assertEqual(self.gatelang("validate", "item.json", stdin={"n": 1}).out, "valid\n")
        output = self.gatelang("validate", "item.json", stdin={"n": "1"}, status=1).out
        self.assertIn('$.n: expected an int, got "1" [schema: type]', output)
        self.assertIn("item.json:1", output)
        result = self.gatelang("validate", "item.json", "--json", stdin='Here: {"n": 1}', status=1).json()
        self.assertEqual((result["valid"], result["gate"]), (False, "parse"))

    def test_each_line_gets_a_result(self):
        lines = b"\xef\xbb\xbf" + json_lines('{"n": 1}\r', "{", "", b'"\xff"', {}, " " * 70000 + "1") + b'{"n": 2}'
        run = self.gatelang("validate", "item.json", "--lines", "--limit", "answer_bytes=100", stdin=lines, status=1)
        self.assertEqual(
            [(line["valid"], line.get("line"), line.get("code")) for line in run.json_lines()],
            [
                (True, None, None),
                (False, 2, "truncated"),
                (False, 4, "malformed"),
                (False, 5, "required"),
                (False, 6, "size"),
                (True, None, None),
            ],
        )

    def test_options_select_formats_and_dialect(self):
        self.gatelang("validate", "item.json", stdin={"n": 1, "day": "soon"})
        self.gatelang("validate", "item.json", "--formats", stdin={"n": 1, "day": "soon"}, status=1)
        self.write("pair.json", {"prefixItems": [{"type": "integer"}]})
        self.gatelang("validate", "pair.json", stdin=["a"], status=1)
        self.gatelang("validate", "pair.json", "--dialect", "draft7", stdin=["a"])

    def test_references_stay_within_their_directories(self):
        self.write("sibling.json", {"$ref": "item.json"})
        self.gatelang("validate", "sibling.json", stdin={}, status=1)
        self.write("inner/out.json", {"$ref": "../item.json"})
        self.assert_error(["validate", "inner/out.json"], "unknown document")
        self.write("remote.json", {"$ref": "https://example.com/s/item.json"})
        self.assert_error(["validate", "remote.json"], "--resolve")
        self.gatelang("validate", "remote.json", "--resolve", "https://example.com/s=.", stdin={}, status=1)
        self.write("encoded_parent.json", {"$ref": "https://example.com/%2e%2e/item.json"})
        self.assert_error(
            ["validate", "encoded_parent.json", "--resolve", "https://example.com/=inner"], "unknown document"
        )

    def test_a_bare_schema_can_replace_a_rule_file(self):
        result = self.gatelang("check", "item.json", "--json", stdin='Here: {"n": "1", "more": ""}').json()
        self.assertEqual((result["guard"], result["outcome"]), ("item", "repaired"))
        self.assertEqual(result["value"], {"n": 1, "more": ""})
        log = self.write("log.jsonl", json_lines({"content": '{"n": 1}'}, {"content": "{}"}))
        results = self.gatelang("replay", "item.json", log, "--each").json_lines()
        self.assertEqual([result["ok"] for result in results], [True, False])
