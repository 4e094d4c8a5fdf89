#include "driver/Processes.h"

#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Program.h>

#include <atomic>
#include <csignal>
#include <cstring>
#include <sys/mman.h>
#include <unistd.h>

namespace brcc {
namespace {

constexpr int endingSignals[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE};
std::atomic<int> interruption;
std::atomic<pid_t> child;

void defer(int signal) {
  interruption = signal;
  if (pid_t running = child)
    kill(running, signal);
}

/// `setting`, if any, replaces that variable of the environment.
int run(const std::string &program, const Words &command, const std::string &setting,
        llvm::ArrayRef<std::optional<llvm::StringRef>> channels, std::string &failure) {
  std::vector<llvm::StringRef> environment;
  for (char **each = environ; *each; ++each)
    if (setting.empty() ||
        !llvm::StringRef(*each).starts_with(setting.substr(0, setting.find('=') + 1)))
      environment.emplace_back(*each);
  if (!setting.empty())
    environment.emplace_back(setting);
  if (interruption != 0)
    return -1;
  llvm::sys::ProcessInfo process = llvm::sys::ExecuteNoWait(
      program, std::vector<llvm::StringRef>(command.begin(), command.end()), environment, channels,
      0, &failure);
  if (process.Pid == llvm::sys::ProcessInfo::InvalidPid)
    return -1;
  child = process.Pid;
  if (interruption != 0)
    defer(interruption);
  int status = llvm::sys::Wait(process, std::nullopt, &failure).ReturnCode;
  child = 0;
  return status;
}

} // namespace

int execute(const std::string &program, const Words &command, const std::string &scratch) {
  std::string failure;
  int status = run(program, command, scratch.empty() ? "" : "TMPDIR=" + scratch, {}, failure);
  if (status < 0 && interruption == 0)
    reportError(cat("'", command[0], "' failed: ", failure));
  return status;
}

std::optional<std::string> outputOf(const std::string &program, const Words &command) {
  // A file without a name cannot be left behind.
  int file = memfd_create("output", 0);
  std::string path = cat("/proc/self/fd/", file), failure;
  int status = run(program, command, "LC_ALL=C", {llvm::StringRef(), path, path}, failure);
  auto text = llvm::MemoryBuffer::getFile(path, false, false, true);
  close(file);
  return status == 0 && text ? std::optional((*text)->getBuffer().str()) : std::nullopt;
}

ExitStatus replaceProcess(const std::string &program, Words arguments) {
  std::vector<char *> pointers(arguments.size() + 1);
  std::ranges::transform(arguments, pointers.begin(),
                         [](std::string &each) { return each.data(); });
  execv(program.c_str(), pointers.data());
  reportError(cat("cannot run '", program, "': ", std::strerror(errno)));
  return SourceErrors;
}

DeferredInterrupts::DeferredInterrupts() {
  for (int signal : endingSignals)
    if (std::signal(signal, defer) == SIG_IGN)
      std::signal(signal, SIG_IGN);
}

DeferredInterrupts::~DeferredInterrupts() {
  for (int signal : endingSignals)
    if (std::signal(signal, SIG_DFL) == SIG_IGN)
      std::signal(signal, SIG_IGN);
  if (interruption != 0)
    std::raise(interruption);
}

} // namespace brcc
