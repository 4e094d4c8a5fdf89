#include "debug/print.h"

#include "base/error.h"
#include "base/kernel.h"

#include <atomic>
#include <bit>
#include <cstdio>
#include <map>
#include <utility>

namespace brook::detail {
namespace {

std::atomic<bool> isCapturing;
thread_local std::string captured;

template <class Value> void append(std::string &out, const std::string &conversion, Value value) {
  const size_t start = out.size();
  const size_t length = std::max(std::snprintf(nullptr, 0, conversion.c_str(), value), 0);
  out.resize(start + length);
  std::snprintf(&out[start], length + 1, conversion.c_str(), value);
}

void appendValue(std::string &out, std::string conversion, char letter, Word bits) {
  const char kind = conversion.back();
  if (kind == 'c')
    append(out, conversion, static_cast<int>(bits));
  else if (std::strchr("diuoxX", kind))
    append(out, conversion.insert(conversion.size() - 1, "ll"), bits);
  else
    append(out, conversion, floatingValue(letter, bits));
}

std::string formatLine(const Site &site, const std::vector<Word> &values) {
  std::string out;
  size_t next = 0;
  for (const char *at = site.text; *at; ++at) {
    const bool escaped = *at == '%';
    at += escaped ? 1 : 0;
    if (!escaped || *at == '%') {
      out += *at;
      continue;
    }
    const char *start = at;
    at += std::strspn(at, "-+ #.0123456789");
    appendValue(out, '%' + std::string(start, at + 1), site.values[next], values[next]);
    ++next;
  }
  return out;
}

} // namespace

double floatingValue(char letter, Word bits) {
  return letter == 'f' ? std::bit_cast<float>(static_cast<std::uint32_t>(bits))
                       : std::bit_cast<double>(bits);
}

void capturePrinting(bool captures) { isCapturing = captures; }

std::string takePrinted() { return std::exchange(captured, {}); }

void printLines(const Kernel &kernel, const Log &log) {
  std::multimap<Word, const PrintedLine *> ordered;
  for (const PrintedLine &line : log.lines)
    ordered.emplace(line.element, &line);
  std::string lines;
  for (const auto &[element, line] : ordered)
    lines += formatLine(kernel.module.sites[line->site], line->values);
  if (isCapturing)
    captured += lines;
  else
    std::fwrite(lines.data(), 1, lines.size(), stdout);
  if (log.droppedLines != 0)
    say(text("warning: ", formatKernel(kernel), " printed more than one launch can hold, and ",
             counted(log.droppedLines, "line was", "lines were"), " dropped"));
}

} // namespace brook::detail
