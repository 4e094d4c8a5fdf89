// A run's figures as text, CSV and SVG.
#pragma once

#include "targets.h"

namespace bench {

void printResult(const Result &result);
void printScores(const std::vector<Score> &scores);
std::string toCsv(const std::string &device, const std::vector<Result> &results);
std::string toSvg(const std::string &device, const std::vector<Score> &scores);

} // namespace bench
