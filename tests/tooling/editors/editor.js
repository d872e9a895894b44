// Drives `gatelang lsp` as an editor would, in a temporary directory.

const assert = require("node:assert/strict");
const { spawn } = require("node:child_process");
const { once } = require("node:events");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const { pathToFileURL } = require("node:url");
const lsp = require("vscode-languageserver-protocol/node");

const ROOT = path.resolve(__dirname, "../../..");
const PROGRAM = process.env.GATELANG ?? path.join(ROOT, "build/gatelang");

/** JavaScript's strings count UTF-16 units, as the protocol does. */
function toPosition(text, offset) {
  const lines = text.slice(0, offset).split(/\r\n|\r|\n/);
  return { line: lines.length - 1, character: lines.at(-1).length };
}

function getRangeText(text, { start, end }) {
  const lines = text.split(/(?<=\n|\r(?!\n))/);
  const toOffset = ({ line, character }) => lines.slice(0, line).join("").length + character;
  return text.slice(toOffset(start), toOffset(end));
}

function findRuleFiles(...directories) {
  return directories.flatMap((directory) =>
    fs
      .readdirSync(path.join(ROOT, directory), { recursive: true })
      .filter((name) => name.endsWith(".guard"))
      .map((name) => path.join(ROOT, directory, name)),
  );
}

class Editor {
  version = 0;
  diagnosticListeners = new Map();

  static async start() {
    const editor = new Editor();
    editor.directory = fs.mkdtempSync(path.join(os.tmpdir(), "gatelang é "));
    editor.server = spawn(PROGRAM, ["lsp"], { stdio: ["pipe", "pipe", "inherit"] });
    editor.connection = lsp.createProtocolConnection(editor.server.stdout, editor.server.stdin);
    editor.connection.onNotification(lsp.PublishDiagnosticsNotification.type, ({ uri, diagnostics }) => {
      editor.diagnosticListeners.get(uri)?.(diagnostics);
    });
    // A crash then fails the test that is waiting for a response.
    editor.exited = once(editor.server, "exit").finally(() => editor.connection.dispose());
    editor.connection.listen();
    const client = { processId: process.pid, rootUri: null, capabilities: {} };
    editor.capabilities = (await editor.connection.sendRequest(lsp.InitializeRequest.type, client)).capabilities;
    await editor.connection.sendNotification(lsp.InitializedNotification.type, {});
    return editor;
  }

  async stop() {
    fs.rmSync(this.directory, { recursive: true });
    await this.connection.sendRequest(lsp.ShutdownRequest.type);
    await this.connection.sendNotification(lsp.ExitNotification.type);
    assert.deepEqual(await this.exited, [0, null]);
  }

  getUri(name) {
    return name.startsWith("untitled:") ? name : pathToFileURL(path.resolve(this.directory, name)).href;
  }

  write(name, text) {
    fs.mkdirSync(path.dirname(path.join(this.directory, name)), { recursive: true });
    fs.writeFileSync(path.join(this.directory, name), text);
  }

  /** Sends a notification, and returns the next diagnostics of the named document. */
  notify(type, params, name) {
    const published = new Promise((resolve) => this.diagnosticListeners.set(this.getUri(name), resolve));
    this.connection.sendNotification(type, params);
    return published;
  }

  open(name, text, watched = name) {
    const textDocument = { uri: this.getUri(name), languageId: "gatelang", version: ++this.version, text };
    return this.notify(lsp.DidOpenTextDocumentNotification.type, { textDocument }, watched);
  }

  change(name, contentChanges, watched = name) {
    const textDocument = { uri: this.getUri(name), version: ++this.version };
    return this.notify(lsp.DidChangeTextDocumentNotification.type, { textDocument, contentChanges }, watched);
  }

  close(name, watched = name) {
    return this.notify(lsp.DidCloseTextDocumentNotification.type, { textDocument: { uri: this.getUri(name) } }, watched);
  }

  sendRequest(request, name, params = {}) {
    return this.connection.sendRequest(request.type, { textDocument: { uri: this.getUri(name) }, ...params });
  }

  /** Opens `marked`, in which ‸ marks the cursor, and sends `request` at that position. */
  async requestAtCursor(request, marked) {
    await this.open("main.guard", marked.replace("‸", ""));
    return this.sendRequest(request, "main.guard", { position: toPosition(marked, marked.indexOf("‸")) });
  }
}

module.exports = { Editor, PROGRAM, ROOT, lsp, toPosition, findRuleFiles, getRangeText };
