const { workspace } = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;

exports.activate = () => {
  const [command, ...args] = workspace.getConfiguration("brook").get("command");
  client = new LanguageClient("brook", "Brook", { command, args }, { documentSelector: ["brook"] });
  return client.start();
};

exports.deactivate = () => client?.stop();
