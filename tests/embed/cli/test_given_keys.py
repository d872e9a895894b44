"""A misspelt optional given, or optional field of a given record, is the caller's error."""

from harness import CommandTest

RULES = """
given banned?: [string]
given banner?: string
given users?: [{ id: int, is_blocked?: bool, line2?: string }]
guard g v1 { output { name: string, rule allowed: !(name in (banned ?? [])) && len(users ?? []) < 9 } }
"""


class GivenKeysTest(CommandTest):
    def build_arguments(self, given):
        rules, answer = self.write("rules.guard", RULES), self.write("answer.json", {"name": "x"})
        return ["check", rules, answer, "--given", self.write("given.json", given)]

    def test_misspelt_given_names_the_declared_key(self):
        for key in ("Banned", "baned", "bannde"):
            with self.subTest(key):
                self.assert_error(self.build_arguments({key: ["x"]}), f"given.{key}", '"banned"')

    def test_misspelt_field_names_the_row_and_the_declared_key(self):
        given = {"users": [{"id": 1}, {"id": 2, "isBlocked": True}]}
        self.assert_error(self.build_arguments(given), "given.users[1].isBlocked", '"is_blocked"')

    def test_unrelated_keys_are_ignored(self):
        given = {"tenant": {"banned": 1}, "users": [{"id": 1, "line1": "a", "email": "b"}]}
        self.assertIn("accepted", self.gatelang(*self.build_arguments(given)).out)

    def test_declared_given_that_the_guard_does_not_use_is_ignored(self):
        self.assertIn("accepted", self.gatelang(*self.build_arguments({"banner": "hello"})).out)

    def test_key_near_a_present_given_is_ignored(self):
        self.assertIn("accepted", self.gatelang(*self.build_arguments({"banned": [], "baned": ["x"]})).out)
