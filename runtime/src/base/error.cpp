#include "base/error.h"

#include "base/shutdown.h"

#include <array>
#include <cstdio>
#include <iomanip>

namespace brook::detail {

std::string currentCause() {
  try {
    throw;
  } catch (const std::bad_alloc &) {
    return "the host is out of memory";
  } catch (const std::exception &error) {
    return error.what();
  }
}

void say(const std::string &line) {
  std::fflush(stdout);
  std::fprintf(stderr, "brook: %s\n", line.c_str());
}

void fatal(const std::string &message) {
  say("error: " + message);
  exitWithFailure();
}

std::string counted(unsigned long long count, const char *one, const char *many) {
  return text(count, ' ', count == 1 ? one : many);
}

std::string formatBytes(double bytes) {
  constexpr std::array units{"bytes", "KiB", "MiB", "GiB", "TiB", "PiB"};
  size_t unit = 0;
  for (; bytes >= 1024 && unit + 1 < units.size(); ++unit)
    bytes /= 1024;
  return text(std::setprecision(4), bytes, ' ', units[unit]);
}

std::string needsGraphics(const std::string &feature) {
  return feature + " needs Direct3D or OpenGL interoperation, which brcc does not support";
}

} // namespace brook::detail
