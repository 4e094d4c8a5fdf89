#include "driver/lsp/Server.h"
#include "driver/lsp/Channel.h"
#include "driver/lsp/Document.h"

namespace brcc::lsp {
namespace {

using json::Object;

enum ErrorCode : int {
  ParseError = -32700,
  InvalidRequest = -32600,
  MethodNotFound = -32601,
  InvalidParams = -32602,
  ServerNotInitialized = -32002,
};

/// The value at a path of keys, or null.
const json::Value *memberAt(const Object &root, std::initializer_list<llvm::StringRef> keys) {
  const Object *object = &root;
  const json::Value *value = nullptr;
  for (llvm::StringRef key : keys) {
    value = object ? object->get(key) : nullptr;
    object = value ? value->getAsObject() : nullptr;
  }
  return value;
}

Client clientOf(const Object &parameters) {
  auto feature = [&](llvm::StringRef group, llvm::StringRef name) {
    const json::Value *value = memberAt(parameters, {"capabilities", "textDocument", group, name});
    return value ? *value : nullptr;
  };
  json::Value formats = feature("hover", "contentFormat");
  return {.markdown = formats.getAsArray() && !formats.getAsArray()->empty() &&
                      formats.getAsArray()->front() == "markdown",
          .relatedInformation = feature("publishDiagnostics", "relatedInformation") == true,
          .codeActions = feature("codeAction", "codeActionLiteralSupport").getAsObject() != nullptr,
          .preferredActions = feature("codeAction", "isPreferredSupport") == true};
}

bool asksForQuickFixes(const Object &parameters) {
  const json::Value *only = memberAt(parameters, {"context", "only"});
  return !only || !only->getAsArray() ||
         llvm::any_of(*only->getAsArray(),
                      [](const json::Value &kind) { return kind == "quickfix" || kind == ""; });
}

Object capabilities(const Client &client) {
  // Without them, an action could only be a command for the server to run.
  json::Value actions = false;
  if (client.codeActions)
    actions = Object{{"codeActionKinds", json::Array{"quickfix"}}};
  // A change of the kind 1 brings the whole text.
  return Object{{"positionEncoding", "utf-16"},
                {"textDocumentSync", Object{{"openClose", true}, {"change", 1}, {"save", true}}},
                {"hoverProvider", true},
                {"definitionProvider", true},
                {"codeActionProvider", std::move(actions)}};
}

class Server {
public:
  explicit Server(const FrontendOptions &options) : options(options) {}

  int run() {
    while (phase != Phase::Exited) {
      // Someone who types fast gets diagnostics for the latest text only.
      if (!channel.hasInput())
        analyzeChanged();
      std::optional<std::string> bytes = channel.receive();
      if (!bytes)
        break;
      llvm::Expected<json::Value> message = json::parse(*bytes);
      if (!message)
        refuse(nullptr, ParseError, llvm::toString(message.takeError()));
      else if (const Object *object = message->getAsObject())
        handle(*object);
      else
        refuse(nullptr, InvalidRequest, "a message must be an object");
    }
    return wasShutDown ? 0 : 1;
  }

private:
  enum class Phase : uint8_t { Starting, Serving, Exited };

  struct OpenFile {
    std::string text;
    std::optional<int64_t> version;
    /// Empty since the last change.
    std::optional<Document> document;
  };

  void handle(const Object &message) {
    static const Object empty;
    const Object *given = message.getObject("params");
    const Object &parameters = given ? *given : empty;
    const Object *named = parameters.getObject("textDocument");
    const Object &file = named ? *named : empty;
    std::optional<llvm::StringRef> method = message.getString("method");
    const json::Value *id = message.get("id");
    if (method == "exit")
      phase = Phase::Exited;
    else if (method && id)
      request(*id, *method, parameters, file);
    else if (method && phase == Phase::Serving && !wasShutDown)
      notification(*method, parameters, file);
  }

  void request(const json::Value &id, llvm::StringRef method, const Object &parameters,
               const Object &file) {
    if (wasShutDown || (method == "initialize" && phase == Phase::Serving))
      return refuse(id, InvalidRequest, "this request comes too late");
    if (method == "initialize") {
      phase = Phase::Serving;
      client = clientOf(parameters);
      return answer(id,
                    Object{{"capabilities", capabilities(client)},
                           {"serverInfo", Object{{"name", "brcc"}, {"version", BROOK_VERSION}}}});
    }
    if (phase == Phase::Starting)
      return refuse(id, ServerNotInitialized, "'initialize' must come first");
    analyzeChanged();
    if (method == "shutdown") {
      wasShutDown = true;
      return answer(id, nullptr);
    }
    if (method != "textDocument/hover" && method != "textDocument/definition" &&
        method != "textDocument/codeAction")
      return refuse(id, MethodNotFound, "brcc does not answer " + method.str());
    auto open = files.find(file.getString("uri").value_or("").str());
    if (open == files.end())
      return refuse(id, InvalidParams, "this document is not open");
    const Document &document = *open->second.document;
    if (method == "textDocument/hover")
      answer(id, document.hover(parameters.getObject("position")));
    else if (method == "textDocument/definition")
      answer(id, document.definitions(parameters.getObject("position")));
    else
      answer(id, client.codeActions && asksForQuickFixes(parameters)
                     ? document.quickFixes(parameters.getObject("range"))
                     : json::Array());
  }

  void notification(llvm::StringRef method, const Object &parameters, const Object &file) {
    std::string uri = file.getString("uri").value_or("").str();
    const json::Array *changes = parameters.getArray("contentChanges");
    if (uri.empty())
      return;
    if (method == "textDocument/didOpen") {
      update(uri, file, &file);
    } else if (method == "textDocument/didChange" && changes && !changes->empty()) {
      update(uri, file, changes->back().getAsObject());
    } else if (method == "textDocument/didSave") {
      // Any of them may include the file that was saved.
      for (auto &[other, open] : files)
        open.document.reset();
    } else if (method == "textDocument/didClose") {
      files.erase(uri);
      forgetIncluders(uri);
      publish(uri, {}, {});
    }
  }

  void update(const std::string &uri, const Object &file, const Object *content) {
    if (!content || !content->getString("text"))
      return;
    OpenFile &open = files[uri];
    open.text = *content->getString("text");
    open.version = file.getInteger("version");
    open.document.reset();
    forgetIncluders(uri);
  }

  void forgetIncluders(const std::string &uri) {
    std::string path = canonicalPath(pathOf(uri));
    for (auto &[other, open] : files)
      if (open.document && open.document->includes(path))
        open.document.reset();
  }

  void analyzeChanged() {
    for (auto &[uri, open] : files) {
      if (open.document)
        continue;
      FrontendOptions own = options;
      own.source.path = pathOf(uri);
      own.source.contents = open.text;
      for (const auto &[other, file] : files)
        if (other != uri && other.starts_with("file:"))
          own.source.unsaved[canonicalPath(pathOf(other))] = file.text;
      own.language.recordUses = true;
      publish(uri, open.version, open.document.emplace(uri, own, client).diagnostics());
    }
  }

  void publish(const std::string &uri, std::optional<int64_t> version, json::Array diagnostics) {
    Object parameters{{"uri", uri}, {"diagnostics", std::move(diagnostics)}};
    if (version)
      parameters["version"] = *version;
    channel.send(
        Object{{"method", "textDocument/publishDiagnostics"}, {"params", std::move(parameters)}});
  }

  void answer(const json::Value &id, json::Value result) {
    channel.send(Object{{"id", id}, {"result", std::move(result)}});
  }

  void refuse(const json::Value &id, int code, const std::string &why) {
    channel.send(Object{{"id", id}, {"error", Object{{"code", code}, {"message", why}}}});
  }

  const FrontendOptions &options;
  Channel channel;
  Client client;
  std::map<std::string, OpenFile> files;
  Phase phase = Phase::Starting;
  bool wasShutDown = false;
};

} // namespace

int serve(const FrontendOptions &options) { return Server(options).run(); }

} // namespace brcc::lsp
