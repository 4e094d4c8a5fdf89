#include "driver/Ranks.h"
#include "support/Text.h"

#include <unistd.h>

namespace brcc {

Words commandForRanks(unsigned ranks, const std::string &program, const Words &command) {
  Words words{"mpirun", "-n", cat(ranks), "--oversubscribe", "--quiet", "-x", "BRT_DISTRIBUTE=1"};
  if (geteuid() == 0)
    words.emplace_back("--allow-run-as-root");
  // Ranks on other machines get only the variables that are named.
  for (char **each = environ; *each; ++each)
    if (const std::string_view variable = *each;
        variable.starts_with("BRT_") && !variable.starts_with("BRT_DISTRIBUTE="))
      words = words + Words{"-x", std::string(variable.substr(0, variable.find('=')))};
  // mpirun would take some of the program's arguments, such as ':', for its own.
  words = words + Words{"bash", "-c", R"(set -- "${@#+}" && exec -a "$2" "$1" "${@:3}")", "bash"};
  for (const std::string &word : Words{program} + command)
    words.push_back('+' + word);
  return words;
}

} // namespace brcc
