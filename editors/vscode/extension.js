// Starts `warc lsp` for .war files.
const { workspace } = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;

exports.activate = () => {
  const command = workspace.getConfiguration("warlang").get("command");
  client = new LanguageClient(
    "warlang",
    "warlang",
    { command, args: ["lsp"] },
    { documentSelector: [{ language: "war" }] },
  );
  return client.start();
};

exports.deactivate = () => client?.stop();
