#include "opencl/schedule_report.h"

#include "base/settings.h"
#include "codegen/choose/Words.h"

#include <algorithm>
#include <iomanip>

namespace brook::detail {
namespace {

std::string firstLineOf(const std::string &lines) { return lines.substr(0, lines.find('\n')); }

std::string wordsFor(PlainReason reason, const std::string &failure) {
  switch (reason) {
  case PlainReason::Asked: return "fast forms are off";
  case PlainReason::Checked: return "BRT_CHECK is on";
  case PlainReason::Small: return "it takes less time than its dispatch";
  case PlainReason::Unpaid: return "there was too little work to repay a build";
  case PlainReason::Failed: break;
  }
  return "the fast forms failed: " + firstLineOf(failure);
}

/// Steps that repeat an earlier one are left out.
std::string wordsFor(const std::vector<DeviceForm *> &steps) {
  std::string words;
  for (auto step = steps.begin(); step != steps.end(); ++step)
    if (std::find(steps.begin(), step, *step) == step)
      words += (words.empty() ? "" : "; then ") + brcc::inWords((*step)->schedule);
  return words;
}

bool isTuningOff() { return !settings().tunes || settings().choosesCandidate; }

std::string verdictOf(const Contest &contest, size_t candidate) {
  if (isTuningOff() && contest.standingOf(candidate) != Contest::Standing::Failed)
    return "-";
  switch (contest.standingOf(candidate)) {
  case Contest::Standing::Waiting: return "not tried";
  case Contest::Standing::Failed: return "failed";
  case Contest::Standing::Running:
    return candidate != contest.leader() ? "undecided" : contest.isOver() ? "chosen" : "leads";
  case Contest::Standing::Beaten: break;
  }
  const std::optional<double> slowness = contest.slownessOf(candidate);
  return slowness ? text(std::fixed, std::setprecision(2), *slowness, "x time") : "lost before";
}

} // namespace

void ScheduleReport::add(const std::vector<brcc::Obstacle> &obstacles) {
  const ir::Module &module = kernel_.module.code;
  for (const auto &[where, reason] : obstacles) {
    const ir::Position place =
        module.positions[where.first != 0 ? where.first : kernel_.code.function->range.first];
    obstacles_.insert(text("    ", module.files[place.file], ':', place.line,
                           ": no faster schedule, because ", reason, '\n'));
  }
}

std::string ScheduleReport::printContest(const ShapeClass &shapeClass) const {
  const Contest &contest = shapeClass.contest;
  const brcc::Work &work = shapeClass.example;
  std::string lines = "    candidates near " + formatShape(work.domain.extent);
  if (kernel_.code.isReduction() && work.scan == brcc::ScanKind::None)
    lines += " into " + formatShape(work.blocks);
  for (const auto &[parameter, bound] : work.loopBounds)
    lines += text(", ", kernel_.parameters[parameter].name, " = ", bound);
  lines += isTuningOff()      ? ": tuning is off\n"
           : contest.isOver() ? ": tuned\n"
                              : ": too little work to finish tuning\n";
  for (size_t i = 0; i < contest.size(); ++i) {
    lines += text("      ", i + 1, "  ", std::left, std::setw(12), verdictOf(contest, i), ' ',
                  wordsFor(shapeClass.forms[i]), '\n');
    for (const DeviceForm *form : shapeClass.forms[i])
      if (!form->failure.empty())
        lines += text("         ", firstLineOf(form->failure), '\n');
  }
  return lines;
}

std::string ScheduleReport::print(const std::vector<const ShapeClass *> &classes,
                                  const std::string &failure) const {
  std::map<std::string, Word> launches;
  for (const auto &[reason, count] : plain_)
    launches["plain, because " + wordsFor(reason, failure)] += count;
  for (const auto &[forms, count] : fast_)
    if (count > 0)
      launches[wordsFor(forms)] += count;
  std::vector<std::pair<std::string, Word>> sorted(launches.begin(), launches.end());
  std::ranges::stable_sort(sorted, std::greater(), &std::pair<std::string, Word>::second);

  std::string lines =
      text("  ", kernel_.name, " (",
           kernel_.line == 0 ? "built in" : text(kernel_.file, ':', kernel_.line), ")\n");
  for (const auto &[words, count] : sorted)
    lines += text("    ", counted(count, "launch", "launches"), ": ", words, '\n');
  for (const std::string &obstacle : obstacles_)
    lines += obstacle;
  for (const ShapeClass *shapeClass : classes)
    if (shapeClass->contest.size() > 1)
      lines += printContest(*shapeClass);
  return lines;
}

} // namespace brook::detail
