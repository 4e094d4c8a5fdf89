#include "report.h"

#include <algorithm>
#include <cstdio>
#include <iomanip>
#include <sstream>

namespace bench {
namespace {

void printVerdict(const std::string &label, double value, double target) {
  std::printf("  %-26s %7.2f   target %.2f  %s\n", label.c_str(), value, target,
              value >= target ? "met" : "MISSED");
}

/// Horizontal bars on a logarithmic axis, growing from the ratio 1.
class Chart {
public:
  Chart() { body << std::fixed << std::setprecision(2); }

  void heading(const std::string &words) {
    y += rowHeight / 2;
    text(10, "font-weight='bold'") << words << "</text>\n";
    y += rowHeight;
  }

  void bar(const std::string &label, double value, double target) {
    const double one = position(1), end = position(value);
    text(left - 10, "text-anchor='end'") << label << "</text>\n";
    rectangle(std::min(one, end), std::abs(end - one), 3, value >= target ? "#2a7ab0" : "#d9822b");
    rectangle(one, 0.5, 0, "#888");
    rectangle(position(target) - 1, 2, 1, "#222");
    text(std::max({one, end, position(target)}) + 6, "") << value << "</text>\n";
    y += rowHeight;
  }

  std::string svg() const {
    return "<svg xmlns='http://www.w3.org/2000/svg' width='760' height='" + std::to_string(y + 10) +
           "' font-family='sans-serif' font-size='13'>\n"
           "<rect width='100%' height='100%' fill='white'/>\n" +
           body.str() + "</svg>\n";
  }

private:
  static constexpr int left = 150, rowHeight = 20;

  static double position(double value) {
    return left + 60 * (std::clamp(std::log2(value), -3.0, 6.0) + 3);
  }

  std::ostream &text(double x, const char *attributes) {
    return body << "<text x='" << x << "' y='" << y + 14 << "' " << attributes << ">";
  }

  void rectangle(double x, double width, int margin, const char *colour) {
    body << "<rect x='" << x << "' y='" << y + margin << "' width='" << width << "' height='"
         << rowHeight - 2 * margin << "' fill='" << colour << "'/>\n";
  }

  std::ostringstream body;
  int y = 0;
};

} // namespace

void printResult(const Result &result) {
  std::printf("\n%s, %s\n", result.workload.c_str(), result.size.c_str());
  for (const auto &[peer, seconds] : result.seconds) {
    std::printf("  %-13s %10.3f ms", nameOf(peer), seconds * 1e3);
    if (result.bytes > 0)
      std::printf(" %8.1f GB/s", result.bytes / seconds / 1e9);
    if (const auto value = ratio(result, {peer}); value && peer != Peer::Brook)
      std::printf("   Brook is %.2f times as fast", *value);
    std::printf("\n");
  }
  for (const std::string &fault : result.faults)
    std::printf("  WRONG RESULT from %s\n", fault.c_str());
  std::fflush(stdout);
}

void printScores(const std::vector<Score> &scores) {
  std::string rival;
  for (const Score &score : scores) {
    if (score.rivalName() != rival) {
      rival = score.rivalName();
      std::printf("\nSpeed against %s\n", rival.c_str());
    }
    for (const Ratio &each : score.ratios)
      printVerdict(each.workload, each.value, score.target.each);
    if (score.target.mean > 0)
      printVerdict("geometric mean (" + std::to_string(score.ratios.size()) + " of " +
                       std::to_string(score.target.workloads.size()) + ")",
                   score.geometricMean(), score.target.mean);
  }
}

std::string toCsv(const std::string &device, const std::vector<Result> &results) {
  std::ostringstream csv;
  csv << "device,workload,size,contender,milliseconds,gigabytes_per_second,brook_speed_ratio\n";
  for (const Result &result : results)
    for (const auto &[peer, seconds] : result.seconds) {
      csv << std::quoted(device, '"', '"') << ',' << result.workload << ',' << result.size << ','
          << nameOf(peer) << ',' << seconds * 1e3 << ',';
      if (result.bytes > 0)
        csv << result.bytes / seconds / 1e9;
      csv << ',';
      if (const auto value = ratio(result, {peer}))
        csv << *value;
      csv << '\n';
    }
  return csv.str();
}

std::string toSvg(const std::string &device, const std::vector<Score> &scores) {
  Chart chart;
  chart.heading("<![CDATA[" + device + "]]>");
  std::string rival;
  for (const Score &score : scores) {
    if (score.rivalName() != rival) {
      rival = score.rivalName();
      chart.heading("Brook's speed against " + rival + " (log scale; ticks are targets)");
    }
    for (const Ratio &each : score.ratios)
      chart.bar(each.workload, each.value, score.target.each);
    if (score.target.mean > 0)
      chart.bar("geometric mean", score.geometricMean(), score.target.mean);
  }
  return chart.svg();
}

} // namespace bench
