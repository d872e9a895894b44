const assert = require("node:assert/strict");
const fs = require("node:fs");
const { afterEach, beforeEach, test } = require("node:test");
const { Editor, lsp, toPosition, findRuleFiles, getRangeText } = require("./editor");

let editor;
beforeEach(async () => (editor = await Editor.start()));
afterEach(() => editor.stop());

const getErrors = (diagnostics) => diagnostics.filter(({ severity }) => severity === lsp.DiagnosticSeverity.Error);
const getErrorSummaries = (diagnostics) => getErrors(diagnostics).map(({ message }) => message.split("\n")[0]);

test("the project's rule files have no errors", async () => {
  const files = findRuleFiles("examples", "tests/cases/passing");
  assert.ok(files.length > 10);
  for (const file of files) assert.deepEqual(getErrors(await editor.open(file, fs.readFileSync(file, "utf8"))), [], file);
});

test("a diagnostic's range is correct with any line ending and with a byte-order mark", async () => {
  const text = '# 😀\ntype A { "😀é": int, b: strng }\n';
  const oneLine = text.replace("# 😀\n", "");
  for (const saved of [text, text.replaceAll("\n", "\r\n"), "\ufeff" + oneLine, "\r\r" + oneLine]) {
    const [diagnostic, ...others] = await editor.open("untitled:Untitled-1", saved);
    assert.equal(getRangeText(saved, diagnostic.range), "strng");
    assert.equal(diagnostic.message, "unknown type `strng`\nhint: did you mean `string`?");
    assert.deepEqual(others, []);
  }
});

test("lint warnings are published with the check name that suppresses them", async () => {
  const text = "guard g v1 {\n  output {\n    status: string\n  }\n}\n";
  const [warning, ...others] = await editor.open("a.guard", text);
  assert.deepEqual([warning.severity, getRangeText(text, warning.range), others], [lsp.DiagnosticSeverity.Warning, "status", []]);
  assert.deepEqual(await editor.open("a.guard", text.replace("string", `string  # allow(${warning.code})`)), []);
});

test("an unfinished file is checked beyond its syntax error", async () => {
  const diagnostics = await editor.open("a.guard", "type A {\n  a:\n}\ntype B { b: Missing }\ntype C {");
  assert.deepEqual(diagnostics.map(({ range }) => range.start.line).sort(), [1, 3, 4]);
});

test("diagnostics follow edits, and are cleared when the document closes", async () => {
  const text = 'const A = "😀" + x\n';
  assert.deepEqual(getErrorSummaries(await editor.open("a.guard", text)), ["unknown name `x`"]);
  const range = { start: toPosition(text, text.indexOf("x")), end: { line: 0, character: 999 } };
  const start = { line: 0, character: 0 };
  const edits = [
    { range, text: "B" },
    { range: { start, end: start }, text: 'const B = "b"\n' },
  ];
  assert.deepEqual(getErrorSummaries(await editor.change("a.guard", edits)), []);
  assert.deepEqual(getErrorSummaries(await editor.change("a.guard", [{ text: "type A = C" }])), ["unknown type `C`"]);
  assert.deepEqual(await editor.close("a.guard"), []);
});

test("an import is read from its open document, and otherwise from the disk", async () => {
  const main = 'import "lib/shared.guard"\ntype A = Shared';
  assert.match(getErrorSummaries(await editor.open("main.guard", main))[0], /cannot read/);
  editor.write("lib/shared.guard", "type Shared = int");
  const changes = [{ uri: editor.getUri("lib/shared.guard"), type: lsp.FileChangeType.Created }];
  const created = await editor.notify(lsp.DidChangeWatchedFilesNotification.type, { changes }, "main.guard");
  assert.deepEqual(getErrors(created), []);

  const [inImport] = await editor.open("lib/shared.guard", "\ntype Shared = Nope", "main.guard");
  assert.equal(getRangeText(main, inImport.range), 'import "lib/shared.guard"');
  assert.match(inImport.message, /shared\.guard:2: unknown type `Nope`/);
  assert.equal(inImport.relatedInformation[0].location.uri, editor.getUri("lib/shared.guard"));
  const renamed = await editor.change("lib/shared.guard", [{ text: "type Other = int" }], "main.guard");
  assert.deepEqual(getErrorSummaries(renamed), ["unknown type `Shared`"]);
  assert.deepEqual(getErrors(await editor.close("lib/shared.guard", "main.guard")), []);
});

test("a JSON Schema is followed like an import", async () => {
  const schema = { type: "object", properties: { risk: { enum: ["low", "high"] }, note: { type: "string" } } };
  editor.write("a.json", JSON.stringify(schema));
  const getLabels = async (marked) => (await editor.requestAtCursor(lsp.CompletionRequest, marked)).map(({ label }) => label);
  assert.deepEqual(await getLabels('type A = schema "a.json" with { ‸ }'), ["risk", "note", "rule", "let"]);
  assert.deepEqual(await getLabels('type A = schema "a.json" with { risk else "‸" }'), ["low", "high"]);
  assert.deepEqual(await getLabels('type A = schema "a.json" with { rule r: risk == "‸" }'), ["low", "high"]);
  const hover = await editor.requestAtCursor(lsp.HoverRequest, 'type A = schema "a.json" with { n = no‸te }');
  assert.match(hover.contents.value, /It is a string/);
  const definition = await editor.requestAtCursor(lsp.DefinitionRequest, 'type A = schema "a.js‸on#"');
  assert.equal(definition.uri, editor.getUri("a.json"));

  editor.write("a.json", '{"type": 3}');
  const text = 'set S { a }\ntype A = schema "a.json"';
  const [diagnostic] = await editor.open("main.guard", text);
  assert.equal(getRangeText(text, diagnostic.range), 'schema "a.json"');
});

test("an import that is not a regular file is not read", async () => {
  assert.match(getErrorSummaries(await editor.open("main.guard", 'import "/dev/stdin"'))[0], /cannot read/);
});

test("hover shows the definition, the type and the documentation", async () => {
  const order = "## An order.\ntype Order {\n  ## How many.\n  count: int in 1..9\n  twice = count * 2\n}\n";
  const cases = [
    [order + "type A = Or‸der", "type Order {\n  ## How many.", "An order."],
    [order + "type A = Order‸", "type Order {"],
    [order + "type A { o: Order, rule r: o.co‸unt > 1 }", "\ncount: int in 1..9\n", "How many."],
    [order.replace("twice", "tw‸ice"), "twice = count * 2", "It is an int."],
    [order + "type A { os: [Order], rule r: all(os, o => ‸o.count > 1) }", "Order"],
    ["const A = ro‸und(1.5)", "round(x"],
    ["const A = a‸ll([1], n => n > 0)", "all(list, item => condition)"],
    ["## Doubles.\nfn twice(n: int): int = n * 2\nconst A = tw‸ice(1)", "fn twice(n: int): int = n * 2", "Doubles."],
    ["extern fn exists(id: string): bool\ntype A { rule r: exi‸sts(\"a\") }", "extern fn exists(id: string): bool"],
    ["fn twice(‸n: int): int = n * 2", "It is an int."],
    ["type A { n: int, let m = n * 2, rule r: ‸m > 0 }", "let m = n * 2", "It is an int."],
    ["type A { rule r: 1 no‸t in [2] }", "not a member"],
    ['type A = quo‸te from "a"', "quote from SOURCE"],
    ["type A = string wi‸thout Secrets", "no match of these pattern lists"],
    ["type A { a: string without Secrets else red‸act }", "else redact"],
    ["type A = u‸uid", "A UUID"],
    ["type A = a‸ny", "Any JSON value."],
    ["type A = [int] uni‸que", "No two elements"],
    ["type A { a?: int else dr‸op }", "else drop"],
    ["guard g v1 { junk Tok‸ens  output int }", "Special tokens"],
    ['## <img src=x> [a](b)\nconst ‸A = "```"', "````gatelang\n", "\\<img src=x\\> \\[a\\](b)"],
  ];
  for (const [text, ...phrases] of cases) {
    const markdown = (await editor.requestAtCursor(lsp.HoverRequest, text))?.contents.value ?? "";
    for (const phrase of phrases) assert.ok(markdown.includes(phrase), `${text}\nhas the hover text\n${markdown}`);
  }
  for (const text of ["‸", "# ty‸pe", "set A { i‸nt }", "type A {   ‸   }"]) {
    assert.equal(await editor.requestAtCursor(lsp.HoverRequest, text), null, text);
  }
});

test("go to definition", async () => {
  // § marks where the definition starts.
  for (const marked of [
    "type A = ‸B\nset §B { b }",
    'type A { "😀": int, §n: int, rule r: n‸ > 0 }',
    "type A { §n: int }\ntype B { a: A, m = a.‸n }",
    "fn §twice(n: int): int = n * 2\nconst A = tw‸ice(1)",
    "fn twice(§n: int): int = ‸n * 2",
    'extern fn §f(): int\nguard g v1 { output int }\ntest "t" { stub ‸f() = 1  answer 1  expect ok }',
    "type A { let §n = 1, m = ‸n }",
    "type §Base { n: int }\ntype A { ...Ba‸se }",
    "type Base { §n: int }\ntype A { ...Base, m = ‸n }",
    "const A = map([1], §item => it‸em)",
    "given rows: [{ id: int }]\ntype A { id: ref rows by id as §row, n = r‸ow.id }",
    'guard §g v1 { output int }\ntest ‸g "t" { answer 1  expect ok }',
  ]) {
    const { uri, range } = await editor.requestAtCursor(lsp.DefinitionRequest, marked.replace("§", ""));
    const withoutCursor = marked.replace("‸", "");
    assert.deepEqual([uri, range.start], [editor.getUri("main.guard"), toPosition(withoutCursor, withoutCursor.indexOf("§"))], marked);
  }
  assert.equal(await editor.requestAtCursor(lsp.DefinitionRequest, "type A = u‸uid"), null);
});

test("find references", async () => {
  // § marks where each location starts. The first is the declaration.
  for (const marked of [
    "fn §tw‸ice(n: int): int = n * 2\nconst A = §twice(§twice(1))",
    "fn twice(§n: int): int = §‸n + §n\nfn other(n: int): int = n",
    "type Base { let §n = 1, a = §n }\ntype A { ...Base, b = §‸n }",
  ]) {
    const text = marked.replaceAll("§", "");
    const parts = marked.replace("‸", "").split("§");
    const starts = parts.slice(1).map((_, index) => toPosition(parts.join(""), parts.slice(0, index + 1).join("").length));
    await editor.open("main.guard", text.replace("‸", ""));
    for (const includeDeclaration of [true, false]) {
      const params = { position: toPosition(text, text.indexOf("‸")), context: { includeDeclaration } };
      const locations = await editor.sendRequest(lsp.ReferencesRequest, "main.guard", params);
      assert.deepEqual(locations.map(({ range }) => range.start), starts.slice(includeDeclaration ? 0 : 1), marked);
    }
  }
  assert.deepEqual(await editor.requestAtCursor(lsp.ReferencesRequest, "const A = ro‸und(1.5)"), []);
});

test("functions and `let` values are symbols", async () => {
  await editor.open("a.guard", "fn f(n: int): int = n\nextern fn h(): int\ntype A { let m = 1 }");
  const [declared, external, type] = await editor.sendRequest(lsp.DocumentSymbolRequest, "a.guard");
  assert.deepEqual(
    [declared, external, ...type.children].map(({ name, kind }) => [name, kind]),
    [["f", lsp.SymbolKind.Function], ["h", lsp.SymbolKind.Function], ["m", lsp.SymbolKind.Variable]],
  );
});

test("go to definition across imports", async () => {
  editor.write("lib/a b.guard", 'import "../deep.guard"');
  editor.write("deep.guard", '\ufeffconst E = "😀" set Deep { a }');
  const deep = await editor.requestAtCursor(lsp.DefinitionRequest, 'import "lib/a b.guard"\ntype A = De‸ep');
  const range = { start: { line: 0, character: 19 }, end: { line: 0, character: 23 } };
  assert.deepEqual(deep, { uri: editor.getUri("deep.guard"), range });
  const file = await editor.requestAtCursor(lsp.DefinitionRequest, 'import "lib/a‸ b.guard"');
  assert.equal(file.uri, editor.getUri("lib/a b.guard"));
});

test("formatting", async () => {
  const format = async (text) => {
    await editor.open("a.guard", text);
    return editor.sendRequest(lsp.DocumentFormattingRequest, "a.guard", { options: { tabSize: 8, insertSpaces: false } });
  };
  const unformatted = 'set A{\r\na\r\n}const B="😀"';
  const [edit, ...others] = await format(unformatted);
  assert.deepEqual([getRangeText(unformatted, edit.range), others], [unformatted, []]);
  assert.equal(edit.newText, 'set A {\r\n  a,\r\n}\r\nconst B = "😀"\r\n');
  assert.deepEqual(await format(edit.newText), []);
  assert.equal(await format("set A {"), null);
});

test("document symbols", async () => {
  const text = `set S { a }
type T { a: { b: int }, c = 1, rule r: true }
given x: ]
guard g v1 { output { "": int } }
test g "it works" { answer 1  expect ok }`;
  await editor.open("a.guard", text);
  const toOutline = ({ name, children }) => (children ? { [name]: children.map(toOutline) } : name);
  const symbols = await editor.sendRequest(lsp.DocumentSymbolRequest, "a.guard");
  assert.deepEqual(symbols.map(toOutline), ["S", { T: [{ a: ["b"] }, "c", "r"] }, { g: ['""'] }, "it works"]);
  assert.deepEqual([getRangeText(text, symbols[0].range), getRangeText(text, symbols[0].selectionRange)], ["set S { a }", "S"]);
  assert.equal(symbols[0].kind, lsp.SymbolKind.Enum);
});

test("every request is answered at every stage of typing a file", async () => {
  const text = fs.readFileSync(findRuleFiles("examples/invoices")[0], "utf8");
  await editor.open("a.guard", "");
  for (let end = 0; end < text.length; end += 13) {
    const position = toPosition(text, end);
    await editor.change("a.guard", [{ text: text.slice(0, end) }]);
    assert.ok(Array.isArray(await editor.sendRequest(lsp.CompletionRequest, "a.guard", { position })));
    for (const request of [lsp.HoverRequest, lsp.DefinitionRequest, lsp.DocumentSymbolRequest]) {
      await editor.sendRequest(request, "a.guard", { position });
    }
  }
});
