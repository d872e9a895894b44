"""A secret in a rule file, in each output that quotes the file, wherever the quotation is truncated."""

import json

from harness import CommandTest
from test_lsp import START, make_message

SECRET = "ghp_" + "a1B2c3D4e5F6" * 3
GUARD = "guard g v1 { output text without Secrets }\n"
PADDING_SIZES = range(0, 170, 17)


class RuleFileMaskingTest(CommandTest):
    def assert_masked(self, run, expected_text, secret=SECRET):
        output = run.out + run.err
        self.assertIn(expected_text, output)
        for offset in range(len(secret) - 5):
            self.assertNotIn(secret[offset : offset + 6], output)

    def test_a_failed_test(self):
        tests = [
            f'test "t{size}" {{ answer "{SECRET} {"-" * size}" expect ok && value == "{"-" * size} {SECRET}" }}\n'
            for size in PADDING_SIZES
        ]
        rules = self.write("g.guard", GUARD + "".join(tests))
        self.assert_masked(self.gatelang("test", rules, status=1), "expect ok")
        self.assert_masked(self.gatelang("test", rules, "--json", status=1), "t17")

    def test_a_compile_error(self):
        lines = [
            f'const a{size} = ["{SECRET} {"-" * size}", nope, "{"-" * size} {SECRET}"]\n' for size in PADDING_SIZES
        ]
        rules = self.write("g.guard", "".join(lines) + f"const b = {SECRET}\n")
        self.assert_masked(self.gatelang("test", rules, status=2), "unknown name `nope`")

    def test_a_syntax_error_with_each_kind_of_list(self):
        own_list = "junk Own { account: /AC-\\d{6}/ }\nguard g v1 { output text without Own }"
        for declarations, secret in [
            ("", SECRET),
            ("guard g v1 { output text ] without PersonalData }", "ada@mail.example"),
            (own_list, "AC-204518"),
        ]:
            rules = self.write("g.guard", f'{declarations}\nconst a = "{secret}" )\n')
            for command in ("fmt", "lint"):
                with self.subTest(command=command, secret=secret[:3]):
                    self.assert_masked(self.gatelang(command, rules, status=2), 'const a = "****', secret)

    def test_lint(self):
        rules = self.write("g.guard", f'const unused = "{SECRET}"\nguard g v1 {{ output {{ a: int | "{SECRET}" }} }}')
        self.assert_masked(self.gatelang("lint", rules, status=1), 'const unused = "****')
        self.assert_masked(self.gatelang("lint", rules, "--explain"), "[redacted]")

    def test_diff(self):
        def write_rules(name, ending):
            fields = [
                f'a{size}: string where it != "{"-" * size} {SECRET} {"-" * 20}{ending}"' for size in PADDING_SIZES
            ]
            return self.write(name, f"guard g v1 {{ output {{ {', '.join(fields)} }} }}")

        run = self.gatelang("diff", write_rules("old.guard", "a"), write_rules("new.guard", "b"), status=1)
        self.assert_masked(run, "[redacted]")

    def test_a_finding_and_its_line_of_the_rule_file(self):
        fields = [f'a{size}: string without Secrets where it == "{"-" * size} {SECRET}"' for size in PADDING_SIZES]
        rules = self.write("g.guard", "guard g v1 { output {\n" + "\n".join(fields) + "\n} }")
        answer = self.write("answer.json", json.dumps({f"a{size}": "text" for size in PADDING_SIZES}))
        self.assert_masked(self.gatelang("check", rules, answer, status=1), 'where it == " ****')

    def test_the_language_server(self):
        document = {"uri": "file:///g.guard", "languageId": "gatelang", "version": 1, "text": f"const a = {SECRET}\n"}
        requests = START + make_message("textDocument/didOpen", {"textDocument": document})
        self.assert_masked(self.gatelang("lsp", stdin=requests, status=1), "unknown name `[redacted]`")
