const assert = require("node:assert/strict");
const { after, before, test } = require("node:test");
const { Editor, lsp, getRangeText } = require("./editor");

const PREFIX = `set Risk { low, "very high" }
## A record of the host's.
type Row { id: int, risk: Risk, "odd name": int }
given rows: [Row]
junk Shop { upsell: /buy/ }
guard g v1 { output { risk: Risk, rows: [Row] } }
`;
const SUFFIX = "\n\ntype Later { n: int }\nconst LIMIT = 3\n";
const MEMBERS = '"low"|"very high"';

// Each case is [source, leading labels, included labels, excluded labels]. If the last two are omitted, the leading
// labels are the complete list.
const CASES = [
  ["‸", "import|set|type|const|fn|extern fn|given|junk|guard|test"],
  ["gu‸", "import|set|type|const|fn|extern fn|given|junk|guard|test"],
  ["type A {\n  a: ‸\n}", "", "string|Risk|Row|Later|uuid|ref|formula over|schema", "rows|len|rule|else|text"],
  ["type A {\n  a: [Ri‸", "", "Risk|int", "LIMIT"],
  ["type A { a: int | ‸ }", "", "null|Row", "else"],
  ["type A {\n  a: string ‸\n}", "", "size|matches|else|junk", "string|guard"],
  ["type A {\n  a: string\n  ‸\n}", "rule|let"],
  ["type A {\n  a: [Row]\n    ‸\n}", "", "one per|unique", "Row"],
  ["type A { a: int in 1..‸ }", "LIMIT", "", "rows|Row"],
  ["guard h v1 {\n  ‸\n}", "junk|output|on failure|exact|ladder"],
  ["guard h v1 { output ‸ }", "", "text|Row|strict", "output"],
  ["guard h v1 { output int  on failure ‸ }", "degrade|escalate"],
  ['test g "t" {\n  ‸\n}', "given|answer|response|stub|expect"],
  ["test ‸", "g"],

  ["type A {\n  a: int\n  rule r: ‸\n  b: int\n}", "a|rows|LIMIT", "len|all|true", "b|Row|string"],
  ["type A {\n  a: ]\n  b: int\n  rule r: len(‸\n}", "", "b|rows", "else"],
  ["type A { a: int, b: { c: int, d = ‸ } }", "c|a|rows", "", "b|d"],
  ["type A { id: ref rows by id as row, t = ‸ }", "id|row", "", "t"],
  ["type A { a: int, id: ref ‸ }", "rows", "", "a"],
  ["type A { a: int where ‸ }", "it", "len"],
  ["const A = all(rows, row => ‸)", "row", "rows"],
  ['test g "t" { answer 1  expect ‸ }', "outcome|ok|value", "len"],

  ["type A {\n  row: Row\n  rule r: row.‸\n}", "id|risk"],
  ["type A { row: Row | null, n = row?.ri‸sk }", "id|risk"],
  ["type A { rule r: all(rows, row => row.‸", "id|risk"],
  ["type A { n = find(rows, row => true).‸ }", "id|risk"],
  ['type A { t = "😀 ${rows[0].‸}" }', "id|risk"],
  ['test g "t" {\n  answer 1\n  expect value.rows[0].‸\n}', "id|risk"],
  ["type A { id: ref rows by ‸ }", "id|risk"],
  ["type A { a: [Row] unique by ‸ }", "id|risk"],
  ["type A { a: [Row] one per rows by id fill { ‸ } }", "id|risk"],
  ["guard h v1 { output Row  on failure degrade { id: 1, ‸ } }", "id|risk"],
  ["type A { inputs: [Row], f: formula over inputs by ‸ }", "id|risk"],

  ["type A {\n  risk: Risk\n  rule r: risk == ‸\n}", MEMBERS, "risk"],
  ['type A { risk: Risk, rule r: true && risk != "‸" }', "low|very high"],
  ['type A { rule r: rows[0].risk in ["low", "‸', "low|very high"],
  ["type A { risk: Risk, rule r: risk in ‸ }", "", "Risk", '"low"'],
  ["type A {\n  risk: Risk else ‸\n}", MEMBERS, "drop"],
  ['type A { risks: [Risk else "‸"] }', "low|very high"],
  ['type A { risks: [Risk] size 1.. else ["‸"] }', "low|very high"],
  ['type A { risk: Risk, rule r: false else risk = "‸" }', "low|very high"],
  ["type A { risk: Risk, rule r: false else ‸ }", "risk|escalate|drop|warn"],
  ['test g "t" { answer { rows: [{ risk: "‸" }] } }', "low|very high"],
  ['test g "t" { answer 1  expect outcome == "‸" }', "accepted|repaired|fallback|rejected|escalated"],

  ["type A { a: ‸ }", "", "quote from|sql over", "without"],
  ["type A { a: string ‸ }", "", "without|links in|cites", "quote from"],
  ["type A { a: string without ‸ }", "Shop", "Secrets|PersonalData", "off"],
  ["type A { a: string cites rows by ‸ }", "id|risk"],
  ["type A { a: string without Shop else ‸ }", "redact|it", "len"],
  ["guard h v1 { output text without Shop else ‸ }", "redact|it", "len"],
  ["type A { a: string else ‸ }", "it", "len", "redact"],
  ["given page: string\ntype A { a: quote from page as span, b = span.‸ }", "start|end", "count"],
  ["type A { ...‸ }", "", "Row|Later", "string|Risk"],
  ["type A { ...Later, b: int, let c = b, rule r: ‸ }", "n|b|c", "len"],
  ["type B { a: int, let b = a }\ntype A { c: B, d = c.‸ }", "a"],
  ["type A { a: any, rule r: a ‸ }", "", "not in|implies|is"],
  ["type A { a: any, rule r: a is ‸ }", "", "number|Row", "a|len"],
  ['type A { risk: Risk, rule r: risk not in ["‸', "low|very high"],
  ["type A { inputs: [Row], b: { id: string, f: formula over inputs defines ‸ } }", "id", "", "len"],
  ["fn f(row: ‸", "", "Row|int", "len"],
  ["fn f(row: Row): ‸", "", "Row|int", "len|row"],
  ["fn f(row: Row): int = ‸", "row|rows", "len"],
  ["fn f(row: Row): int = row.‸", "id|risk"],
  ["fn f(): int = 1\nextern fn h(): int\ntype A { a = ‸ }", "", "f|h"],
  ['fn f(): int = 1\nextern fn h(n: int): int\ntest g "t" { stub ‸ }', "h"],
  ['extern fn h(n: int): int\ntest g "t" { stub h(count) = ‸ }', "count", "len"],

  ["guard h v1 { junk ‸ }", "Shop", "default|Refusals|off", "Row"],
  ["type A { a: string junk default + ‸ }", "Shop", "Refusals", "off"],
  ["type A { a: string junk - Shop.‸ }", "upsell"],

  ...["# ty‸", "type A { a: int # a ‸\n}", 'const A = "wor‸"', "const A = `a ‸`", "type A = string matches /a‸/", "type ‸", "set A { ‸ }"].map(
    (text) => [text, ""],
  ),
];

let editor;
before(async () => (editor = await Editor.start()));
after(() => editor.stop());

for (const [text, ...lists] of CASES) {
  test(JSON.stringify(text), async () => {
    const items = await editor.requestAtCursor(lsp.CompletionRequest, PREFIX + text + SUFFIX);
    const labels = items.sort((lhs, rhs) => lhs.sortText.localeCompare(rhs.sortText)).map((item) => item.label);
    const [leading, included, excluded] = [0, 1, 2].map((index) => lists[index]?.split("|").filter(Boolean) ?? []);
    assert.deepEqual(lists.length > 1 ? labels.slice(0, leading.length) : labels, leading);
    assert.deepEqual([...included, ...excluded].filter((label) => labels.includes(label)), included);
  });
}

test("an item replaces the typed prefix, and has its type and doc comment", async () => {
  const getItem = async (marked, label) => {
    const items = await editor.requestAtCursor(lsp.CompletionRequest, PREFIX + marked);
    const { textEdit, detail, documentation } = items.find((item) => item.label === label);
    return [getRangeText(PREFIX + marked, textEdit.range), detail, documentation];
  };
  assert.deepEqual(await getItem('type A { "😀": Ro‸ }', "Row"), ["Ro", undefined, "A record of the host's."]);
  assert.deepEqual(await getItem("type A { größe: int, b = grö‸ }", "größe"), ["grö", "an int", undefined]);
  assert.equal((await getItem('type A { r: Risk else "very h‸" }', "very high"))[0], "very h");
  assert.match((await getItem("const A = ‸", "round"))[1], /^round\(/);
});
