#include "debug/print.h"

#include "base/error.h"
#include "base/kernel.h"

#include <bit>
#include <cstdio>
#include <map>

namespace brook::detail {
namespace {

void printValue(std::string conversion, char letter, Word bits) {
  const char kind = conversion.back();
  if (kind == 'c')
    std::printf(conversion.c_str(), static_cast<int>(bits));
  else if (std::strchr("diuoxX", kind))
    std::printf(conversion.insert(conversion.size() - 1, "ll").c_str(), bits);
  else
    std::printf(conversion.c_str(), floatingValue(letter, bits));
}

void printLine(const Site &site, const std::vector<Word> &values) {
  size_t next = 0;
  for (const char *at = site.text; *at; ++at) {
    const bool escaped = *at == '%';
    at += escaped ? 1 : 0;
    if (!escaped || *at == '%') {
      std::putchar(*at);
      continue;
    }
    const char *start = at;
    at += std::strspn(at, "-+ #.0123456789");
    printValue('%' + std::string(start, at + 1), site.values[next], values[next]);
    ++next;
  }
}

} // namespace

double floatingValue(char letter, Word bits) {
  return letter == 'f' ? std::bit_cast<float>(static_cast<std::uint32_t>(bits))
                       : std::bit_cast<double>(bits);
}

void printLines(const Kernel &kernel, const Log &log) {
  std::multimap<Word, const PrintedLine *> ordered;
  for (const PrintedLine &line : log.lines)
    ordered.emplace(line.element, &line);
  flockfile(stdout);
  for (const auto &[element, line] : ordered)
    printLine(kernel.module.sites[line->site], line->values);
  funlockfile(stdout);
  if (log.droppedLines != 0)
    say(text("warning: ", formatKernel(kernel), " printed more than one launch can hold, and ",
             counted(log.droppedLines, "line was", "lines were"), " dropped"));
}

} // namespace brook::detail
