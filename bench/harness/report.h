// A run's figures as text, Markdown, CSV and SVG.
#pragma once

#include "targets.h"

namespace bench {

void printResult(const Result &result);
/// The table of docs/performance.md, with a row for each workload.
std::string toMarkdown(const std::vector<Result> &results, const std::vector<Score> &scores);

extern const char *const coldStartHeader;
std::string coldStartRow(const Result &result);

std::string toCsv(const std::string &device, const std::vector<Result> &results);
std::string toSvg(const std::string &device, const std::vector<Score> &scores);

} // namespace bench
