#include "process.h"

#include <fcntl.h>
#include <fstream>
#include <regex>
#include <spawn.h>
#include <sstream>
#include <sys/wait.h>
#include <unistd.h>

int Outcome::lines(const std::string &pattern) const {
  const std::regex expression(pattern);
  std::istringstream in(err);
  int count = 0;
  for (std::string line; std::getline(in, line);)
    count += std::regex_search(line, expression) ? 1 : 0;
  return count;
}

std::string readFile(const std::filesystem::path &path) {
  std::ostringstream contents;
  contents << std::ifstream(path, std::ios::binary).rdbuf();
  return contents.str();
}

std::string freshFolder(const std::string &name) {
  const std::string path = WORK_FOLDER "/" + name;
  std::filesystem::remove_all(path);
  std::filesystem::create_directories(path);
  return path;
}

Outcome runProgram(const std::vector<std::string> &command, const Environment &environment) {
  std::vector<std::string> words{"timeout", "120", "env"};
  for (char **variable = environ; *variable; ++variable)
    if (const std::string entry = *variable; entry.starts_with("BRT_"))
      words.push_back("--unset=" + entry.substr(0, entry.find('=')));
  words.insert(words.end(), {"BRT_RUNTIME=opencl", "BRT_CACHE_DIR=" WORK_FOLDER "/cache"});
  words.insert(words.end(), environment.begin(), environment.end());
  words.insert(words.end(), command.begin(), command.end());
  std::vector<char *> arguments;
  arguments.reserve(words.size() + 1);
  for (std::string &word : words)
    arguments.push_back(word.data());
  arguments.push_back(nullptr);

  const std::string folder = freshFolder("output" + std::to_string(gettid()));
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, 1, (folder + "/out").c_str(), O_WRONLY | O_CREAT,
                                   0600);
  posix_spawn_file_actions_addopen(&actions, 2, (folder + "/err").c_str(), O_WRONLY | O_CREAT,
                                   0600);
  pid_t child = 0;
  const int error =
      posix_spawnp(&child, arguments[0], &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  REQUIRE(error == 0);
  int status = 0;
  REQUIRE(waitpid(child, &status, 0) == child);

  Outcome outcome{WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
                  readFile(folder + "/out"), readFile(folder + "/err")};
  std::filesystem::remove_all(folder);
  return outcome;
}

Outcome runScenario(const std::string &name, const Environment &environment) {
  return runProgram({SCENARIOS_PATH, name}, environment);
}
