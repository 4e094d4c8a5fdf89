#include "report.h"

#include <algorithm>
#include <cstdio>
#include <iomanip>
#include <sstream>
#include <utility>

namespace bench {
namespace {

std::string twoDecimals(double value) {
  std::ostringstream text;
  text << std::fixed << std::setprecision(2) << value;
  return text.str();
}

std::string verdict(double value, double target) {
  return value >= target ? twoDecimals(target) : "**" + twoDecimals(target) + ", missed**";
}

const Score *scoreOf(const std::vector<Score> &scores, const std::string &workload, Peer peer) {
  const auto found = std::ranges::find_if(scores, [&](const Score &score) {
    return score.target.covers(workload) && std::ranges::count(score.target.rivals, peer);
  });
  return found == scores.end() ? nullptr : &*found;
}

/// The peer of the workload's first target, or else the fastest that does the same work.
std::optional<Peer> mainRival(const Result &result, const std::vector<Score> &scores) {
  auto rank = [&](const auto &entry) {
    const Score *score = scoreOf(scores, result.workload, entry.first);
    return std::tuple(entry.first == Peer::Brook,
                      score ? score - scores.data() : std::ssize(scores), entry.first == Peer::Copy,
                      entry.second);
  };
  const auto best = std::ranges::min_element(result.seconds, {}, rank);
  return best->first == Peer::Brook ? std::nullopt : std::optional(best->first);
}

std::string markdownRow(const Result &result, const std::vector<Score> &scores) {
  std::ostringstream row;
  row << std::setprecision(3) << "| " << result.workload << " | " << result.size << " | "
      << result.seconds.at(Peer::Brook) * 1e3 << " | ";
  const std::optional<Peer> rival = mainRival(result, scores);
  if (!rival)
    return row.str() + "| | | |\n";
  const double value = *ratio(result, {*rival});
  const Score *score = scoreOf(scores, result.workload, *rival);
  row << nameOf(*rival) << " | " << twoDecimals(value) << " | "
      << (score ? verdict(value, score->target.each) : "") << " |";
  const char *separator = " ";
  for (const auto &[peer, seconds] : result.seconds) {
    if (peer == Peer::Brook || peer == rival)
      continue;
    row << std::exchange(separator, ", ") << nameOf(peer) << ' '
        << twoDecimals(*ratio(result, {peer}));
    const Score *other = scoreOf(scores, result.workload, peer);
    if (other && other != score && ratio(result, other->target.rivals) < other->target.each)
      row << " (" << verdict(0, other->target.each) << ')';
  }
  return row.str() + " |\n";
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
  for (const auto &[peer, reason] : result.missing)
    std::printf("  %-13s is missing: %s\n", nameOf(peer), reason.c_str());
  for (const std::string &fault : result.faults)
    std::printf("  WRONG RESULT from %s\n", fault.c_str());
  std::fflush(stdout);
}

std::string toMarkdown(const std::vector<Result> &results, const std::vector<Score> &scores) {
  std::ostringstream text;
  text << "| Workload | Size | Brook, ms | Rival | Ratio | Target | Other peers |\n"
          "|---|---|--:|---|--:|--:|---|\n";
  for (const Result &result : results)
    if (result.seconds.contains(Peer::Brook))
      text << markdownRow(result, scores);
  for (const Score &score : scores)
    if (score.target.mean > 0 && score.ratios.size() == score.target.workloads.size()) {
      text << "\nAgainst " << score.rivalName() << ", the geometric mean is "
           << twoDecimals(score.geometricMean()) << " (target "
           << verdict(score.geometricMean(), score.target.mean) << ") over";
      for (const Ratio &each : score.ratios)
        text << ' ' << each.workload << (&each == &score.ratios.back() ? ".\n" : ",");
    }
  return text.str();
}

const char *const coldStartHeader =
    "| Workload | First run, ms | Final speed after, s | After runs | Final run, ms |\n"
    "|---|--:|--:|--:|--:|\n";

std::string coldStartRow(const Result &result) {
  const ColdStart &start = *result.coldStart;
  std::ostringstream row;
  row << std::setprecision(3) << "| " << result.workload << " | "
      << std::lround(start.firstRun * 1e3) << " | " << twoDecimals(start.untilFast) << " | "
      << start.runsUntilFast << " | " << start.finalRun * 1e3 << " |\n";
  return row.str();
}

std::string toCsv(const std::string &device, const std::vector<Result> &results) {
  std::ostringstream csv;
  csv << "device,workload,size,contender,milliseconds,gigabytes_per_second,brook_speed_ratio\n";
  for (const Result &result : results)
    for (const auto &[peer, seconds] : result.seconds) {
      csv << std::quoted(device, '"', '"') << ',' << result.workload << ','
          << std::quoted(result.size) << ',' << nameOf(peer) << ',' << seconds * 1e3 << ',';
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
