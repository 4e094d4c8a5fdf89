#include "python.h"

#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <stdexcept>
#include <utility>

namespace bench::python {
namespace {

/// The child process. serve.py describes the protocol.
class Server {
public:
  explicit Server(std::string interpreter) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
      throw std::runtime_error("cannot make a socket for Python");
    socket = ends[0];
    std::string script = std::filesystem::canonical("/proc/self/exe")
                             .replace_filename("brook-bench-python/serve.py");
    char *const arguments[] = {interpreter.data(), script.data(), nullptr};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
    if (posix_spawnp(&child, arguments[0], &actions, nullptr, arguments, environ) != 0)
      child = 0;
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
  }
  Server(const Server &) = delete;
  Server &operator=(const Server &) = delete;
  ~Server() {
    close(socket);
    if (child != 0)
      waitpid(child, nullptr, 0);
  }

  /// False if there is no such interpreter, or it has no NumPy.
  bool greets() const {
    char greeting = 0;
    return recv(socket, &greeting, 1, 0) == 1;
  }

  void write(const void *data, size_t bytes) const {
    for (size_t done = 0; done < bytes;)
      done +=
          moved(send(socket, static_cast<const char *>(data) + done, bytes - done, MSG_NOSIGNAL));
  }
  void read(void *data, size_t bytes) const {
    for (size_t done = 0; done < bytes;)
      done += moved(recv(socket, static_cast<char *>(data) + done, bytes - done, 0));
  }
  void writeLine(const std::string &line) const { write((line + '\n').data(), line.size() + 1); }
  std::string readLine() const {
    std::string line;
    for (char next = 0; read(&next, 1), next != '\n';)
      line += next;
    return line;
  }

private:
  static size_t moved(ssize_t bytes) {
    if (bytes <= 0)
      throw std::runtime_error("the Python peers' process has ended");
    return bytes;
  }

  int socket = -1;
  pid_t child = 0;
};

std::unique_ptr<Server> startServer() {
  // The first on the PATH may be a private one that does not see the system's packages.
  std::vector<std::string> interpreters{"python3", "/usr/bin/python3"};
  if (const char *chosen = std::getenv("BENCH_PYTHON"))
    interpreters = {chosen};
  for (const std::string &interpreter : interpreters)
    if (auto server = std::make_unique<Server>(interpreter); server->greets())
      return server;
  return nullptr;
}

std::string describe(const Layout &layout) {
  std::string words = layout.kind + std::to_string(layout.elementBytes);
  for (const int extent : layout.extents)
    words.append(" ").append(std::to_string(extent));
  return words;
}

void addPeer(Trial &trial, const Server &server, Peer peer, const char *function,
             const std::vector<Argument> &arguments) {
  const std::string name = nameOf(peer);
  server.writeLine("load " + name);
  if (std::string failure = server.readLine(); !failure.empty()) {
    trial.result.missing[peer] = std::move(failure);
    return;
  }
  server.writeLine("prepare " + name + " " + function + " " + std::to_string(arguments.size()));
  for (const Argument &argument : arguments) {
    server.writeLine(describe(argument.layout));
    server.write(argument.data, argument.layout.bytes());
  }
  server.writeLine(describe(trial.outputLayout()));
  server.readLine();

  // A batch of runs is one request.
  const auto runs = std::make_shared<int>(0);
  auto finish = [=, &server] {
    server.writeLine("run " + name + " " + std::to_string(std::exchange(*runs, 0)));
    server.readLine();
  };
  auto fetch = [name, &server, bytes = trial.outputBytes()](void *to) {
    server.writeLine("fetch " + name);
    server.read(to, bytes);
  };
  trial.add({peer, {[runs] { ++*runs; }, finish}, fetch});
}

} // namespace

void addPeers(Trial &trial, const std::vector<Peer> &peers, const char *function,
              const std::vector<Argument> &arguments) {
  for (const Peer peer : peers) {
    if (!trial.method.withPeers || trial.onGpu != (peer == Peer::Xla))
      continue;
    static const std::unique_ptr<Server> server = startServer();
    if (server)
      addPeer(trial, *server, peer, function, arguments);
    else
      trial.result.missing[peer] = "no python3 has NumPy; BENCH_PYTHON may name one";
  }
}

} // namespace bench::python
