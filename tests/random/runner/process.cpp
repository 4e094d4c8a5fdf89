#include "runner/process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <fstream>
#include <sstream>

namespace fuzz {
namespace {

std::string takeFile(const fs::path &path) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  fs::remove(path);
  return text.str();
}

} // namespace

Exit execute(const std::vector<std::string> &command, int seconds, const fs::path &scratch) {
  std::vector<std::string> words{"timeout", "--kill-after=5", std::to_string(seconds), "env"};
  words.insert(words.end(), command.begin(), command.end());
  std::vector<char *> arguments(words.size() + 1);
  for (size_t i = 0; i < words.size(); i++)
    arguments[i] = words[i].data();

  const fs::path output = scratch / "stdout", errors = scratch / "stderr";
  constexpr int flags = O_WRONLY | O_CREAT | O_TRUNC;
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, output.c_str(), flags, 0644);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, errors.c_str(), flags, 0644);
  pid_t child = 0;
  const int error =
      posix_spawnp(&child, arguments[0], &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  int status = 0;
  if (error != 0 || waitpid(child, &status, 0) != child)
    throw std::system_error(error ? error : errno, std::generic_category(), "cannot run timeout");
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), takeFile(output),
          takeFile(errors)};
}

void writeFile(const fs::path &path, const std::string &text) {
  if (!(std::ofstream(path) << text << std::flush))
    throw std::runtime_error("cannot write " + path.string());
}

} // namespace fuzz
