// @ts-check

const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

/**
 * @param {vscode.ExtensionContext} context
 * @returns {Promise<void>}
 */
exports.activate = async (context) => {
  const command = vscode.workspace.getConfiguration("gatelang").get("path", "gatelang");
  // A rule file may import a JSON Schema.
  const watcher = vscode.workspace.createFileSystemWatcher("**/*.{guard,json}");
  const client = new LanguageClient(
    "gatelang",
    "Gatelang",
    { command, args: ["lsp"] },
    {
      documentSelector: ["file", "untitled"].map((scheme) => ({ scheme, language: "gatelang" })),
      synchronize: { fileEvents: watcher },
    },
  );
  context.subscriptions.push(watcher, client);
  await client.start();
};
