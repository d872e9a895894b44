"""`gatelang types`: computed fields, and `--check`."""

from harness import CommandTest

RULES = "guard order v1 { output { note?: string, let hidden = 1, copy = note, head = first([true]) } }"


class Types(CommandTest):
    def test_computed_fields_keep_null_and_absent(self):
        source = self.gatelang("types", self.write("order.guard", RULES), "--for", "python").out
        self.assertIn("    copy: NotRequired[str]\n    head: bool | None\n", source)
        self.assertNotIn("hidden", source)

    def test_every_field_of_a_partial_value_is_optional(self):
        rules = "type Step = { body: string, next: [Step] }\nguard plan v1 { output { steps: [Step] } }"
        arguments = ["types", self.write("plan.guard", rules), "--for"]
        python_source = self.gatelang(*arguments, "python").out
        self.assertIn("type PlanPartial = PartialPlan\n", python_source)
        self.assertIn("    body: NotRequired[str]\n    next: NotRequired[list[PartialStep]]\n", python_source)
        self.assertIn("  steps?: PartialStep[];\n", self.gatelang(*arguments, "typescript").out)
        self.assertIn("  std::optional<std::vector<PartialStep>> steps;\n", self.gatelang(*arguments, "cpp").out)

    def test_a_partial_type_does_not_take_a_declared_name(self):
        rules = "type PlanPartial = { a: int }\nguard plan v1 { output { part: PlanPartial } }"
        source = self.gatelang("types", self.write("plan.guard", rules), "--for", "python").out
        self.assertIn("class PlanPartial(TypedDict):\n    a: int\n", source)
        self.assertNotIn("type PlanPartial =", source)

    def test_check_ignores_encoding_and_detects_a_changed_field(self):
        for language in ("python", "typescript", "cpp"):
            arguments = ["types", self.write("order.guard", RULES), "--for", language]
            saved = self.write("saved", "\ufeff" + self.gatelang(*arguments).out.replace("\n", "\r\n"))
            self.gatelang(*arguments, "--check", saved)
            self.write("order.guard", RULES.replace("note?", "note"))
            self.assertIn("out of date", self.gatelang(*arguments, "--check", saved, status=1).err)
