"""An input that is encoded or wrapped wrongly gets a message that names the cause."""

from harness import CommandTest

RULES = "given cap?: int\nguard g v1 { output { n: int, rule small: n < (cap ?? 9) } }"


class Utf16(CommandTest):
    def test_every_input(self):
        self.write("g.guard", RULES)
        self.write("t.guard", "guard t v1 { output text }")
        self.write("answer", '{"n": 1}')
        self.write("schema.json", '{"type": "object"}')
        for name, text, arguments in [
            ("input", '{"n": 1}', ["check", "g.guard", "input"]),
            ("input", "Hello", ["check", "t.guard", "input"]),
            ("input", '{"choices": []}', ["check", "g.guard", "input", "--response"]),
            ("input", '{"cap": 1}', ["check", "g.guard", "answer", "--given", "input"]),
            ("input", '{"content": "{}"}\n', ["replay", "g.guard", "input"]),
            ("input", "12", ["validate", "schema.json", "input"]),
            ("input.json", '{"type": "object"}', ["validate", "input.json", "answer"]),
            ("input.json", "[]", ["tools", "input.json", "answer"]),
            ("input.guard", RULES, ["check", "input.guard", "answer"]),
        ]:
            for prefix in ["\ufeff", ""]:
                for encoding in ["utf-16-le", "utf-16-be"]:
                    with self.subTest(arguments=arguments, prefix=prefix, encoding=encoding):
                        self.write(name, (prefix + text).encode(encoding))
                        run = self.gatelang(*arguments, status=None)
                        self.assertIn(run.status, [1, 2])
                        self.assertIn("UTF-16", run.out + run.err)


class Fences(CommandTest):
    def test_fenced_given_data(self):
        given = self.write("given.json", '```json\n{"cap": 1}\n```\n')
        self.assert_error(["check", self.write("g.guard", RULES), "--given", given], "code fence")
