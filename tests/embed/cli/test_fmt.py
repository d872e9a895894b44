import os
import re
import resource
import stat

from harness import ROOT, CommandTest

UNFORMATTED = "set Status{new paid}\ntype Order{\nid:string\nstatus:Status}"
FORMATTED = "set Status { new, paid }\ntype Order {\n  id:     string\n  status: Status\n}\n"


class Fmt(CommandTest):
    def test_formats_standard_input(self):
        for arguments in [[], ["-"]]:
            self.assertEqual(self.gatelang("fmt", *arguments, stdin=UNFORMATTED).out, FORMATTED)

    def test_rewrites_and_names_the_files_that_change(self):
        for name in ["rules/a.guard", "rules/deep/b.guard", "rules/.hidden/c.guard", "rules/notes.txt", "named.txt"]:
            self.write(name, UNFORMATTED)
        formatted = self.directory / self.write("rules/formatted.guard", FORMATTED)
        inode = formatted.stat().st_ino
        changed = self.gatelang("fmt", "rules", "named.txt").out.split()
        self.assertEqual(changed, ["rules/a.guard", "rules/deep/b.guard", "named.txt"])
        self.assertEqual({self.read(name) for name in changed}, {FORMATTED})
        self.assertEqual({self.read("rules/.hidden/c.guard"), self.read("rules/notes.txt")}, {UNFORMATTED})
        self.assertEqual(formatted.stat().st_ino, inode)

    def test_check_changes_nothing(self):
        self.write("a.guard", UNFORMATTED)
        self.write("b.guard", FORMATTED)
        self.assertEqual(self.gatelang("fmt", "--check", ".", status=1).out, "a.guard\n")
        self.assertEqual(self.read("a.guard"), UNFORMATTED)
        self.assertEqual(self.gatelang("fmt", "--check", "b.guard").out, "")
        self.assertEqual(self.gatelang("fmt", "--check", stdin=UNFORMATTED, status=1).out, "<stdin>\n")
        self.assertEqual(self.gatelang("fmt", "--check", stdin=FORMATTED).out, "")

    def test_keeps_a_byte_order_mark_and_line_endings(self):
        def add_bom_and_crlf(text):
            return "\ufeff" + text.replace("\n", "\r\n")

        self.gatelang("fmt", self.write("a.guard", add_bom_and_crlf(UNFORMATTED)))
        self.assertEqual(self.read("a.guard"), add_bom_and_crlf(FORMATTED))
        self.gatelang("fmt", "--check", "a.guard")

    def test_a_bad_file_is_unchanged_and_the_others_are_formatted(self):
        self.write("a.guard", "set A{a}\ntype B {x:}")
        self.write("b.guard", UNFORMATTED.encode("utf-16"))
        self.write("c.guard", UNFORMATTED)
        run = self.gatelang("fmt", "absent.guard", ".", status=2)
        for phrase in ["a.guard:2:11: error: expected a type", "UTF-16", "absent.guard: error: cannot read the file"]:
            self.assertIn(phrase, run.err)
        self.assertEqual([self.read("a.guard"), self.read("c.guard")], ["set A{a}\ntype B {x:}", FORMATTED])
        self.assert_error(["fmt"], "<stdin>:1:", stdin="set {")

    def test_type_errors_do_not_prevent_formatting(self):
        self.assertEqual(self.gatelang("fmt", stdin="type A=Unknown").out, "type A = Unknown\n")

    def test_keeps_links_and_permissions(self):
        target = self.directory / self.write("target.guard", UNFORMATTED)
        target.chmod(0o640)
        (self.directory / "link.guard").symlink_to("target.guard")
        self.gatelang("fmt", "link.guard")
        self.assertTrue((self.directory / "link.guard").is_symlink())
        self.assertEqual((self.read("target.guard"), stat.S_IMODE(target.stat().st_mode)), (FORMATTED, 0o640))

    def test_a_failed_write_keeps_the_original(self):
        self.write("a.guard", UNFORMATTED)
        run = self.gatelang(
            "fmt", "a.guard", status=2, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (10, 10))
        )
        self.assertIn("cannot write the file", run.err)
        self.assertEqual((os.listdir(self.directory), self.read("a.guard")), (["a.guard"], UNFORMATTED))

    def test_limits(self):
        self.assert_error(["fmt"], "longer than the limit", stdin=" " * (5 << 20))
        self.assert_error(["fmt"], "nested more than 128 deep", stdin="const A = " + "[" * 5000)
        self.assert_error(["fmt"], "the formatted file would have", stdin="set A{" + "a " * 1_500_000 + "}")

    def test_the_first_examples_are_in_the_standard_layout(self):
        self.gatelang("fmt", "--check", *(ROOT / "examples" / name / f"{name}.guard" for name in ["invoices", "tool"]))

    def test_the_example_in_the_manual(self):
        page = (ROOT / "docs" / "editors.md").read_text(encoding="utf-8")
        before, after = re.search(r"It turns\s+```text\n(.*?)```\s+into\s+```guard\n(.*?)```", page, re.S).groups()
        self.assertEqual(self.gatelang("fmt", stdin=before).out, after)
