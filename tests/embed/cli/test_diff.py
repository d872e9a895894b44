from harness import ROOT, CommandTest

MODEL, CONSUMER, BOTH, NOBODY = ["model"], ["consumer"], ["model", "consumer"], []
ROWS = "type Row { id: string, n: int }\ngiven rows: [Row]\ngiven more: [Row]\n"
CIRCLE, SQUARE = '{ kind: "circle", r: int }', '{ kind: "square", side: int }'

# The members of the output before and after; the kind of change; which sides it breaks; and which the reverse does.
FIELD_CHANGES = [
    ("a: int", "a: string", "type", BOTH, BOTH),
    ("a: int", "a: number", "type", CONSUMER, MODEL),
    ("a: int", "a: int | null", "type", CONSUMER, MODEL),
    ("a: int", "a: any", "type", CONSUMER, MODEL),
    ("a: date", "a: string", "type", CONSUMER, MODEL),
    ('a: "x" | "y"', "a: string", "type", CONSUMER, MODEL),
    ("a: 1 | 2", "a: int in 1..5", "type", CONSUMER, MODEL),
    ("a: 1 | 9", "a: int in 1..5", "type", BOTH, BOTH),
    ("a: [int]", "a: { [string]: int }", "type", BOTH, BOTH),
    ("a: { [string]: int }", "a: { [string size 1..5]: int }", "size", MODEL, CONSUMER),
    (f"a: {CIRCLE}", f"a: {SQUARE} | {CIRCLE}", "type", CONSUMER, MODEL),
    (f"a: {CIRCLE} | {SQUARE}", f"a: {SQUARE.replace('int', 'number')} | {CIRCLE}", "type", CONSUMER, MODEL),
    ("a: string", "a: string | blank", "blank", CONSUMER, MODEL),
    ("a: int in 1..9", "a: int in 1..", "range", CONSUMER, MODEL),
    ("a: number in 0..1", "a: number in 0.5..2", "range", BOTH, BOTH),
    ("a: [[int]]", "a: [[int] size ..3]", "size", MODEL, CONSUMER),
    ('a: "x" | "y"', 'a: "y" | "z" | "x"', "set", CONSUMER, MODEL),
    ("a: string", "a: string matches /x/", "pattern", MODEL, CONSUMER),
    ("a: string matches /x/", "a: string matches /x/i", "pattern", BOTH, BOTH),
    ("a: int", "a: int where it % 2 == 0", "condition", MODEL, CONSUMER),
    ("a: [int]", "a: [int] unique", "unique", MODEL, CONSUMER),
    ("a: int", "a?: int", "optional", CONSUMER, MODEL),
    ("a: int", "a: int, b: int", "field", MODEL, CONSUMER),
    ("a: int", "a: int, b?: int", "field", NOBODY, CONSUMER),
    ("a: int", "a: int, b: int else 0", "field", NOBODY, CONSUMER),
    ("a: int", "a: int, b = a * 2", "field", NOBODY, CONSUMER),
    ("a: int", "a: int, b = 2 / a", "field", MODEL, CONSUMER),
    ("a: strict { x: int }", "a: strict { x: int, y?: int }", "field", NOBODY, BOTH),
    ("a: int, b = a + 1", "a: int, b = a - 1", "computed", CONSUMER, CONSUMER),
    ("a: int, b: int", "a: int, b = a", "computed", CONSUMER, BOTH),
    ("a: int, b: int", "b: int, a: int", "order", NOBODY, NOBODY),
    ("a: [{ x: { y: int } }]", "a: strict [{ x: { y: int } }]", "strict", MODEL, NOBODY),
    ("a: { x: int, y: int }", "a: exact { x: int, y: int }", "coercion", MODEL, NOBODY),
    ("a: [string]", "a: [string] junk off", "junk", CONSUMER, MODEL),
    ("a: int", "a: int else 0", "fallback", CONSUMER, MODEL),
    ("a: int else 1", "a: int else 0", "fallback", CONSUMER, CONSUMER),
    ("a: [int]", "a: [int else drop]", "fallback", CONSUMER, MODEL),
    ("a: int in 0..9 else 0", "a: int in 0..9 else clamp", "fallback", BOTH, BOTH),
    ("a: int", "a: int, rule r: a > 0", "rule", MODEL, CONSUMER),
    ("a: int", "a: int, rule r: a > 0 else warn", "rule", NOBODY, NOBODY),
    ("a: int, rule r: a > 0", "a: int, rule r: a >= 0", "rule", BOTH, BOTH),
    ("a: int, rule r: (a + 1) * 2 > 0", "a: int, rule r: a + 1 * 2 > 0", "rule", BOTH, BOTH),
    ("a: int, rule r: a > 0", "a: int, rule s: a > 0", "rule", CONSUMER, CONSUMER),
    ("a: int, rule r: a > 0", "a: int, rule r: a > 0 else warn", "rule", CONSUMER, MODEL),
    ("a: int, rule r: a > 0", "a: int, rule r: a > 0 else a = 1", "rule", CONSUMER, MODEL),
    ("a: ref rows by id", "a: ref rows + more by id", "ref", BOTH, BOTH),
    ("a: [{ id: ref rows by id }]", "a: [{ id: ref rows by id }] one per rows by id", "one_per", MODEL, CONSUMER),
    ("a: formula over { x: number }", "a: formula over { y: number }", "formula", BOTH, BOTH),
]


def make_guard(members, declarations="", clauses="", version=1):
    return f"{declarations}\nguard g v{version} {{\n output {{ {members} }}\n {clauses}\n}}\n"


class Diff(CommandTest):
    def run_diff(self, old, new, status=None):
        files = self.write("old.guard", old), self.write("new.guard", new)
        run = self.gatelang("diff", *files, "--json", status=status)
        self.assertEqual(run.err, "")
        self.assertEqual(run.status, 0 if run.json()["ok"] else 1)
        return run.json()["guards"]

    def list_changes(self, old, new):
        return [
            (change["path"], change["kind"], change["breaks"])
            for guard in self.run_diff(old, new)
            for change in guard["changes"]
        ]

    def test_each_change_to_a_field_in_both_directions(self):
        for old, new, kind, forward, backward in FIELD_CHANGES:
            for before, after, breaks in (old, new, forward), (new, old, backward):
                with self.subTest(before=before, after=after):
                    changes = self.list_changes(make_guard(before, ROWS), make_guard(after, ROWS))
                    self.assertEqual([change[1:] for change in changes if change[1] != "given"], [(kind, breaks)])

    def test_changes_outside_the_output(self):
        degrade, ladder = "on failure degrade { a: 0 }", 'ladder { step s "m" }'
        for old, new, kind, breaks in [
            ("", "exact", "coercion", MODEL),
            ("", "junk off", "junk", CONSUMER),
            ("junk Mine", "junk Yours", "junk", BOTH),
            ("", degrade, "posture", CONSUMER),
            (degrade, degrade.replace("degrade", "escalate"), "posture", CONSUMER),
            (degrade, degrade.replace("0", "1"), "fallback", CONSUMER),
            (ladder, ladder.replace('"m"', '"n"'), "ladder", NOBODY),
            (ladder, "", "ladder", CONSUMER),
        ]:
            with self.subTest(old=old, new=new):
                members, lists = "a: int, b?: string, c?: string", "junk Mine { x: /a/ }\njunk Yours { x: /b/ }"
                changes = self.list_changes(make_guard(members, lists, old), make_guard(members, lists, new))
                self.assertEqual(changes, [("$", kind, breaks)])
        self.assertEqual(
            self.list_changes("guard g v1 { output string }", "guard g v1 { output text }"), [("$", "type", BOTH)]
        )

    def test_the_host_writes_given_data_so_narrowing_it_breaks_the_host(self):
        without_given, wide = (
            make_guard("a: int"),
            make_guard("a: int, rule r: a < limit else warn", "given limit: number"),
        )
        narrow = wide.replace("number", "int")
        self.assertEqual(self.list_changes(wide, narrow), [("given.limit", "type", CONSUMER)])
        self.assertEqual(self.list_changes(narrow, wide), [("given.limit", "type", NOBODY)])
        self.assertIn(("given.limit", "given", CONSUMER), self.list_changes(without_given, wide))
        self.assertIn(("given.limit", "given", NOBODY), self.list_changes(wide, without_given))
        copies_given = make_guard("a: int, b = limit", "given limit: int")
        self.assertIn(
            ("$.b", "type", CONSUMER),
            self.list_changes(copies_given, copies_given.replace("limit: int", "limit: number")),
        )

    def test_a_change_is_found_through_a_name(self):
        for declarations, members, kind in [
            ("const LIMIT = 5", "a: int, rule r: a < LIMIT", "rule"),
            ("set S { x, y5 }", "a: string, rule r: a in S", "rule"),
            ("type T = int in 0..5", "a: [T]", "range"),
            ("type T { n: int in 0..5, kids: [T] }", "a: T", "range"),
        ]:
            with self.subTest(declarations):
                changes = self.list_changes(
                    make_guard(members, declarations), make_guard(members, declarations.replace("5", "6"))
                )
                self.assertEqual([change[1] for change in changes], [kind])

    def test_equivalent_source_is_no_change(self):
        for old, new in [
            (
                make_guard("a: A", "type A { next?: A }"),
                make_guard("a: B", "# New.\ntype B { next?: C }\ntype C { next?: B }"),
            ),
            (make_guard("a: A", "type A = int | [A]"), make_guard("a: B", "type B = [B] | int")),
            (make_guard("a: S", "set S { x, y }"), make_guard('a: "y" | "x"')),
            (make_guard("a: int, rule r: a<5.0"), make_guard("a: int, rule r: (a) < N  # Why.\n", "const N = 5")),
            (make_guard("a: [int], rule r: all(a, x => x > 0)"), make_guard("a: [int], rule r: all(a, y => y > 0)")),
            (make_guard("a: ref rows by id as x, b = x.n", ROWS), make_guard("a: ref rows by id as y, b = y.n", ROWS)),
            (make_guard(f"a: {CIRCLE} | {SQUARE} | null"), make_guard(f"a: null | {SQUARE} | {CIRCLE}")),
            (make_guard("a: strict [{ x: int }]"), make_guard("a: [strict { x: int }] size 0..")),
            (make_guard("a: int"), make_guard("a: int", "given unused: int", "junk off")),
            (make_guard("a: int"), "\ufeff" + make_guard("a: int").replace("\n", "\r\n\r\n")),
        ]:
            with self.subTest(old=old, new=new):
                self.assertEqual(self.list_changes(old, new), [])

    def test_every_example_equals_itself(self):
        files = sorted([*ROOT.glob("examples/**/*.guard"), *ROOT.glob("tests/cases/passing/*.guard")])
        self.assertTrue(files)
        for file in files:
            with self.subTest(file.name):
                guards = self.gatelang("diff", file, file, "--json").json()["guards"]
                self.assertEqual([change for guard in guards for change in guard["changes"]], [])

    def test_a_type_with_exponentially_many_paths_is_compared_once(self):
        types = "".join(f"type T{n + 1} {{ l: T{n}, r: T{n} }}\n" for n in range(40))
        old, new = (make_guard("a: T40", f"type T0 {{ n: {kind} }}\n{types}") for kind in ("int", "number"))
        self.assertEqual(self.list_changes(old, new), [("$.a" + ".l" * 40 + ".n", "type", CONSUMER)])

    def test_a_long_path_is_truncated_at_its_start(self):
        types = "".join(f'type T{n + 1} {{ "é": T{n} }}\n' for n in range(300))
        old, new = (make_guard("a: T300", f"type T0 {{ n: {kind} }}\n{types}") for kind in ("int", "number"))
        [(path, _, _)] = self.list_changes(old, new)
        self.assertRegex(path, r'^\$….{1,400}\["é"\]\.n$')

    def test_a_constant_of_exponential_size_is_rejected(self):
        constants = "".join(f"const C{n + 1} = [C{n}, C{n}]\n" for n in range(40))
        file = self.write(
            "big.guard", make_guard("a: int, rule r: a < len(C40)", f'const C0 = "{"x" * 1000}"\n{constants}')
        )
        self.assert_error(["diff", file, file], "memory limit")

    def test_only_a_breaking_change_needs_a_higher_version(self):
        old, other = make_guard("a: int", version=2), "guard h v1 { output int }\n"
        for new, status in [
            (make_guard("a: bool", version=2), 1),
            (make_guard("a: bool", version=1), 1),
            (make_guard("a: bool", version=3), 0),
            (make_guard("a: int, b?: int", version=2), 0),
            (old + other, 0),
            (other + old, 1),
            (other, 1),
            ("type T = int", 1),
        ]:
            with self.subTest(new):
                self.run_diff(old, new, status)
        self.run_diff(old + other, make_guard("a: int", version=3) + other.replace("int", "bool"), 1)

    def test_a_file_that_does_not_load_is_an_error(self):
        good = self.write("good.guard", make_guard("a: int"))
        self.assert_error(["diff", good, "gone.guard"], "gone.guard")
        self.assert_error(["diff", self.write("bad.guard", make_guard("a: integer")), good], "bad.guard:3")

    def test_text_from_the_file_is_safe_on_a_terminal(self):
        old, new = make_guard("a: int"), make_guard(r'a: int | "\u001b[2J", "\u001b[1m": int')
        run = self.gatelang("diff", self.write("old.guard", old), self.write("new.guard", new), status=1)
        self.assertIn("[2J", run.out)
        self.assertNotIn("\x1b", run.out)
