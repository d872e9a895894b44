from harness import ROOT, CommandTest

SUPPORT = ROOT / "examples" / "support"
EXPORT = ["export", SUPPORT / "support.guard", "--tools"]


class ExportTools(CommandTest):
    def test_definitions_of_each_target_work_with_their_policy(self):
        given = ["--given", SUPPORT / "given.json"]
        call = {"type": "tool_use", "id": "a", "name": "refund", "input": {"order_id": "o1", "amount": 5}}
        response = {"type": "message", "stop_reason": "tool_use", "content": [call]}
        schema_keys = {
            "json-schema": "inputSchema",
            "openai": "parameters",
            "anthropic": "input_schema",
            "gemini": "parametersJsonSchema",
        }
        for target, schema_key in schema_keys.items():
            with self.subTest(target):
                tools = self.gatelang(*EXPORT, "--for", target, *given).json()
                functions = [tool["function"] if target == "openai" else tool for tool in tools]
                self.assertEqual([function["name"] for function in functions], ["refund", "send_email"])
                self.assertEqual(functions[0][schema_key]["properties"]["order_id"]["enum"], ["o1", "o2"])
                path = self.write("tools.json", tools)
                self.gatelang("tools", path, "--rules", SUPPORT / "support.guard", *given, stdin=response)

    def test_doc_comment_is_the_description(self):
        rules = self.write("a.guard", "## Lists files.\nguard list_files v1 { output { path: string } }")
        [tool] = self.gatelang("export", rules, "--tools").json()
        self.assertEqual(tool["description"], "Lists files.")
        self.assertNotIn("description", tool["inputSchema"])

    def test_local_checks_name_their_tool(self):
        paths = {check["path"] for check in self.gatelang(*EXPORT, "--json").json()["local"]}
        self.assertLessEqual({"refund", "refund.order_id"}, paths)

    def test_errors(self):
        self.assert_error(["export", self.write("a.guard", "guard a v1 { output int }"), "--tools"], "not a record")
        self.assert_error([*EXPORT, "--guard", "refund"], "cannot take --guard")
