// One log for all ranks.
#include "ranks/launcher.h"

#include <algorithm>

namespace brook::detail::ranks {
namespace {

/// The record of the earlier element tells what happened.
void addFinding(std::vector<Finding> &findings, const Finding &added) {
  const auto known = std::ranges::lower_bound(findings, added.site, {}, &Finding::site);
  if (known == findings.end() || known->site != added.site)
    return void(findings.insert(known, added));
  const Word count = known->count() + added.count();
  SiteRecord &record = known->record;
  const int lowest = std::min(record.lowest, added.record.lowest),
            highest = std::max(record.highest, added.record.highest);
  if (added.record.element < record.element)
    record = added.record;
  record.countLow = static_cast<unsigned>(count);
  record.countHigh = static_cast<unsigned>(count >> 32);
  record.lowest = lowest;
  record.highest = highest;
}

void addLog(Log &whole, Log part) {
  for (const Finding &finding : part.findings)
    addFinding(whole.findings, finding);
  std::ranges::move(part.lines, std::back_inserter(whole.lines));
  whole.droppedLines += part.droppedLines;
}

std::string packed(const Log &log) {
  std::string bytes;
  const auto add = [&](const auto &value) {
    bytes.append(reinterpret_cast<const char *>(&value), sizeof value);
  };
  add(log.droppedLines);
  add(log.findings.size());
  for (const Finding &finding : log.findings)
    add(finding);
  for (const auto &[site, element, values] : log.lines) {
    add(site);
    add(element);
    std::ranges::for_each(values, add);
  }
  return bytes;
}

Log unpacked(const Kernel &kernel, std::string_view bytes) {
  const auto take = [&]<class T>(T &value) {
    bytes.copy(reinterpret_cast<char *>(&value), sizeof value);
    bytes.remove_prefix(sizeof value);
  };
  Log log;
  size_t findings = 0;
  take(log.droppedLines);
  take(findings);
  log.findings.resize(findings);
  std::ranges::for_each(log.findings, take);
  while (!bytes.empty()) {
    auto &[site, element, values] = log.lines.emplace_back();
    take(site);
    take(element);
    values.resize(kernel.module.sites[site].values.size());
    std::ranges::for_each(values, take);
  }
  return log;
}

} // namespace

void Launcher::keep(Log part, bool isEverywhere) {
  log.wasSpecialised = part.wasSpecialised;
  log.candidate = part.candidate;
  if (!isEverywhere || context.team.rank() == 0)
    addLog(log, std::move(part));
}

Log Launcher::takeLog(const Kernel &kernel) {
  Log whole{.wasSpecialised = log.wasSpecialised, .candidate = log.candidate};
  if (!kernel.effects.reports && !mode.check)
    return whole;
  const Purpose purpose{"reports and printed lines", kernel.name};
  const std::string own = packed(log);
  context.ledger.countOccasion(purpose);
  context.ledger.countMessages(purpose, context.team.size() - 1, own.size());
  for (const std::string &each : context.team.gather(own))
    addLog(whole, unpacked(kernel, each));
  if (context.team.rank() != 0)
    whole.lines.clear();
  return whole;
}

} // namespace brook::detail::ranks
