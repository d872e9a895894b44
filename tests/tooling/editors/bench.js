// Times the formatter and the language server. After tests/tooling/editors/run:
//   NODE_PATH=build/editor-tests/node_modules node tests/tooling/editors/bench.js [LINES]

const { execFileSync } = require("node:child_process");
const { Editor, PROGRAM, lsp, toPosition } = require("./editor");

const makeSection = (n) => `set Kind${n} { small, medium, large }

## Line ${n} of an order.
type Line${n} {
  kind: Kind${n} else "small"
  code: string matches /^[A-Z]{2}-${n}$/
  count: int in 1..99 else clamp
  cents: int in 0..
  sum = count * cents

  rule affordable: sum < 100000 || kind == "large"
}

guard order${n} v1 {
  output { lines: [Line${n} else drop] size 1..20 }
  on failure escalate { lines: [{ code: "AB-${n}", count: 1, cents: 0 }] }
}

test order${n} "no lines" { answer { lines: [] }  expect !ok }

`;

async function printBestTime(label, action) {
  let minDuration = Infinity;
  for (let run = 0; run < 15; ++run) {
    const start = performance.now();
    await action();
    minDuration = Math.min(minDuration, performance.now() - start);
  }
  console.log(`${label.padEnd(28)}${minDuration.toFixed(1).padStart(8)} ms`);
}

async function main(lines) {
  const text = Array.from({ length: lines / (makeSection(0).split("\n").length - 1) }, (_, n) => makeSection(n)).join("");
  await printBestTime("fmt, the whole process", () => execFileSync(PROGRAM, ["fmt"], { input: text, maxBuffer: Infinity }));
  const editor = await Editor.start();
  await editor.open("a.guard", text);
  const position = toPosition(text, text.lastIndexOf('"large"'));
  const keystroke = [{ range: { start: position, end: position }, text: " " }];
  await printBestTime("a keystroke's diagnostics", () => editor.change("a.guard", keystroke));
  const nameParams = { position: toPosition(text, text.lastIndexOf("Kind")) };
  await printBestTime("hover", () => editor.sendRequest(lsp.HoverRequest, "a.guard", nameParams));
  await printBestTime("definition", () => editor.sendRequest(lsp.DefinitionRequest, "a.guard", nameParams));
  await printBestTime("completion after ==", () => editor.sendRequest(lsp.CompletionRequest, "a.guard", { position }));
  await printBestTime("symbols", () => editor.sendRequest(lsp.DocumentSymbolRequest, "a.guard"));
  await editor.stop();
}

main(Number(process.argv[2] ?? 5000));
