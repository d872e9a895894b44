"""`gatelang export` on a guard whose output is free text."""

from harness import CommandTest


class TextExportTest(CommandTest):
    def test_the_schema_is_a_string_with_instructions_and_local_checks(self):
        rules = 'guard g v1 { output text size 1..500 without Secrets links in ["https://a.example/"] cites [1] }'
        exported = self.gatelang("export", self.write("g.guard", rules), "--json").json()
        self.assertEqual((exported["schema"]["type"], exported["schema"]["maxLength"]), ("string", 500))
        self.assertIn("Link only to URLs that were provided", exported["schema"]["description"])
        self.assertIn("cites [1]", [entry["check"] for entry in exported["local"]])

    def test_a_query_is_a_string(self):
        rules = 'guard g v1 { output sql over "CREATE TABLE t (a INT)" }'
        schema = self.gatelang("export", self.write("g.guard", rules)).json()
        self.assertEqual(schema["type"], "string")
        self.assertIn("SQLite", schema["description"])
