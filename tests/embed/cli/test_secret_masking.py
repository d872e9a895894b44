"""No output of the command has any part of a match, whichever check reports the string."""

import json

from harness import CommandTest, json_lines

BODY = "Zq7Xw9Kv2Jm4Yt6Rb8Np3Hd5Gf1Ls0Cx7Vz9"
SECRET = "gh" + "p_" + BODY
FRAGMENTS = [BODY[index : index + 5].lower() for index in range(len(BODY) - 4)]
NOTE = "note?: string without Secrets"
ESCAPED = "".join(f"\\u{ord(character):04x}" for character in SECRET[:6]) + SECRET[6:]
CASES = {
    "rejected": (f"output {{ {NOTE} }}", {"note": f"Use {SECRET}."}),
    "redacted, then too long": ("output text size ..5 without Secrets else redact", f"Use {SECRET} now."),
    "defaulted": (f'output {{ {NOTE} else "none" }}', {"note": f"Use\n{SECRET}"}),
    "dropped with its record": (f"output [{{ {NOTE}, n: int }} else drop]", [{"note": SECRET, "n": "x"}]),
    "truncated preview": (f"output {{ {NOTE}, n: int }}", {"n": "x" * 48 + " " + SECRET}),
    "wrong type": (f"output {{ {NOTE} }}", {"note": [{SECRET: SECRET}]}),
    "path": (f"output {{ {NOTE}, counts: {{ [string]: int }} }}", {"counts": {SECRET: "x"}}),
    "unknown key": (f"output strict {{ {NOTE} }}", {SECRET: 1}),
    "rule message": (f"output {{ {NOTE}, id: string where len(it) < 3 || upper(it) == it }}", {"id": SECRET}),
    "link": ("output text without Secrets links in [] else redact", f"See https://x.example/?key={SECRET} now"),
    "removed prose": (f"output {{ {NOTE} }}", f'The key is {SECRET}: {{"note": "a"}} and \\n{ESCAPED}'),
    "reasoning": ("output text without Secrets", f"<think>{SECRET}</think>Done."),
    "JSON escapes": (f"output {{ {NOTE} }}", f'{{"note": "{ESCAPED}"}}'),
    "parse error": (f"output {{ {NOTE} }}", f'{{"note": {SECRET}}}'),
    "duplicate key": (f"output {{ {NOTE} }}", f'{{"{SECRET}": 1, "{SECRET}": 2}}'),
    "junk match inside": (f"junk Inner output {{ {NOTE}, id: string }}", {"id": SECRET}),
    "junk match with no without": ("junk Inner output text", f"Use {SECRET}."),
    "junk match across the start": ("junk Start output text", f"Use {SECRET}."),
}
JUNK = "junk Inner { inner: /Kv2Jm4/ }\njunk Start { start: /Use \\w{10}/ }\n"


class SecretMaskingTest(CommandTest):
    def test_no_output_has_a_fragment_of_the_secret(self):
        for name, (body, answer) in CASES.items():
            with self.subTest(name):
                rules = self.write("g.guard", f"{JUNK}guard g v1 {{ {body} }}")
                text = answer if isinstance(answer, str) else json.dumps(answer)
                result = self.gatelang("check", rules, "--json", stdin=text, status=None)
                self.assertNotEqual(result.json()["findings"], [])
                log = json_lines({"content": text})
                runs = [
                    result,
                    self.gatelang("check", rules, stdin=text, status=None),
                    self.gatelang("replay", rules, "--html", "report.html", stdin=log),
                    self.gatelang("replay", rules, "--json", stdin=log),
                ]
                for output in [self.read("report.html"), *(run.out + run.err for run in runs)]:
                    self.assertEqual([part for part in FRAGMENTS if part in output.lower()], [], output[:1500])

    def test_a_card_number_is_masked_as_a_json_number(self):
        rules = self.write("g.guard", "guard g v1 { output { note: string without PersonalData } }")
        for options in ([], ["--json"]):
            self.assertNotIn(
                "1111", self.gatelang("check", rules, *options, stdin={"note": 4111111111111111}, status=1).out
            )

    def test_declared_names_are_not_masked(self):
        rules = self.write("g.guard", "guard g v1 { output { customer_id: string without PersonalData } }")
        result = self.gatelang(
            "check", rules, "--json", stdin={"customer_id": "customer_id@x.example"}, status=1
        ).json()
        self.assertEqual(
            [(item["path"], item["was"]) for item in result["findings"]], [("$.customer_id", "[redacted]")]
        )
