const assert = require("node:assert/strict");
const fs = require("node:fs");
const path = require("node:path");
const { before, test } = require("node:test");
const oniguruma = require("vscode-oniguruma");
const textmate = require("vscode-textmate");
const { ROOT, findRuleFiles } = require("./editor");

const EXTENSION = path.join(ROOT, "tooling/editors/vscode");
const readJson = (name) => JSON.parse(fs.readFileSync(path.join(EXTENSION, name), "utf8"));
const { contributes } = readJson("package.json");

let grammar;
before(async () => {
  await oniguruma.loadWASM(fs.readFileSync(require.resolve("vscode-oniguruma/release/onig.wasm")));
  const [{ scopeName, path: file }] = contributes.grammars;
  const registry = new textmate.Registry({ onigLib: Promise.resolve(oniguruma), loadGrammar: () => readJson(file) });
  grammar = await registry.loadGrammar(scopeName);
});

test("every string, pattern and block in the project's rule files is closed before the next declaration", () => {
  const files = findRuleFiles("examples", "stdlib", "tests/cases/passing");
  assert.ok(files.length > 10);
  for (const file of files) {
    let state = textmate.INITIAL;
    for (const line of [...fs.readFileSync(file, "utf8").split("\n"), "const END = 0"]) {
      const isDeclaration = /^(set|type|const|given|junk|guard|test|import|fn|extern) /.test(line);
      if (isDeclaration) assert.ok(state.depth <= 1, `${file}: ${line}`);
      const { tokens, ruleStack } = grammar.tokenizeLine(line, state);
      if (isDeclaration) assert.equal(tokens[0].scopes.at(-1), "storage.type.gatelang", `${file}: ${line}`);
      state = ruleStack;
    }
  }
});

test("each token has the expected scope", () => {
  // The scope of the text between « and ».
  const cases = [
    ["«## doc»", "comment.line.documentation"],
    ['a: int «# "note"»', "comment.line.number-sign"],
    ["guard «order» v3 {", "entity.name.class"],
    ["guard order «v3» {", "constant.numeric"],
    ["type «größe» {", "entity.name.type"],
    ["set A { number, «date» }", "variable.other.enummember"],
    ["  «type»: Kind", "variable.other.property"],
    ["  «size»?: int", "variable.other.property"],
    ["  a = row.«size»", "variable.other.property"],
    ["  a: «int» in 1..9", "support.type.primitive"],
    ["  a: int in «1»..9", "constant.numeric"],
    ["  a: [«Step»]", "entity.name.type"],
    ["  a: [int «else drop»]", "keyword.control"],
    ["  f: formula over fields typed «type»", "variable.other.property"],
    ["  rule «adds_up»: true", "entity.name.function"],
    ["  rule r: «any»(list, x => x)", "entity.name.function"],
    ['  a: string matches «/[/"#]\\/x/i» else ""', "string.regexp"],
    ["  upsell: «/buy/» unless /no/", "string.regexp"],
    ["  a = b «/» c / d", "keyword.operator"],
    ['  a = "x«\\n»"', "constant.character.escape"],
    ['  a = "${«len»({ b: "}" })} #"', "entity.name.function"],
    ['  a = "${len({ b: "}" })}« #»"', "string.quoted.double"],
    ["«extern fn» in_stock(item: string): bool", "storage.type"],
    ["fn «get_amount»(line: Line): number = 1", "entity.name.function"],
    ["  «let» total = 1", "storage.type"],
    ["  «let» = 1", "variable.other.property"],
    ["  «fn»: string", "variable.other.property"],
    ["  «...»Base", "keyword.operator"],
    ["  «quote»: quote from document", "variable.other.property"],
    ["  quote: «quote from» document as span", "keyword.other"],
    ["  sql: «sql over» tables", "keyword.other"],
    ["  a: string «without» Secrets", "keyword.other"],
    ["  a: string «links in» urls", "keyword.other"],
    ["  a: string «cites» passages by id", "keyword.other"],
    ["  «cites»: [int]", "variable.other.property"],
    ["  a: string without Secrets «else redact»", "keyword.control"],
    ["  rule r: a «not in» b", "keyword.other"],
    ["  rule r: a «implies» b", "keyword.other"],
    ["  rule r: a «is» number", "keyword.other"],
    ["  rule r: a «else escalate»", "keyword.control"],
    ["  f: formula over fields «defines» id", "keyword.other"],
    ['  a = find_all(b, «/["#]+/g»)', "string.regexp"],
    ['  answer `«{"a": "${x}"}»`', "string.quoted.raw"],
  ];
  for (const [marked, scope] of cases) {
    const [start, end] = [marked.indexOf("«"), marked.indexOf("»") - 1];
    const { tokens } = grammar.tokenizeLine(marked.replace(/[«»]/g, ""), textmate.INITIAL);
    const token = tokens.find((candidate) => candidate.startIndex === start && candidate.endIndex === end);
    assert.equal(token?.scopes.at(-1), `${scope}.gatelang`, marked);
  }
});

test("the extension registers the grammar and the configuration for candidate language id", () => {
  const [language] = contributes.languages;
  assert.equal(contributes.grammars[0].language, language.id);
  assert.equal(readJson(language.configuration).comments.lineComment, "#");
});
