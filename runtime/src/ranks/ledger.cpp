#include "ranks/ledger.h"
#include "base/profile.h"

#include <algorithm>
#include <iomanip>

namespace brook::detail::ranks {
namespace {

std::string describePurpose(const Purpose &purpose) {
  return text(purpose.what, purpose.stream ? text(" of '", purpose.stream, "'") : "", " for ",
              purpose.operation, purpose.reason ? text(", because ", purpose.reason) : "");
}

} // namespace

void Ledger::countOccasion(const Purpose &purpose) {
  if (profile::isOn())
    ++rows_[describePurpose(purpose)].occasions;
}

void Ledger::countMessages(const Purpose &purpose, Word messages, Word bytesOfEach) {
  if (!profile::isOn() || bytesOfEach == 0)
    return;
  Totals &totals = rows_[describePurpose(purpose)];
  totals.messages += messages;
  totals.bytes += messages * bytesOfEach;
}

// Only a call of the team's adds memory, though any thread may free it.
void Ledger::countMemory(int64_t bytes) {
  if (const int64_t held = held_ += bytes; bytes > 0 && held > mostHeld_)
    mostHeld_ = held;
}

void Ledger::noteDevice(const std::string &name) {
  devices_ += (devices_.empty() ? "" : ", ") + name;
}

std::string Ledger::report(Team &team) const {
  Totals own;
  std::string rows;
  for (const auto &[purpose, totals] : rows_) {
    own.messages += totals.messages;
    own.bytes += totals.bytes;
    rows += text(totals.occasions, ' ', totals.messages, ' ', totals.bytes, ' ', purpose, '\n');
  }
  const auto line = [](const auto &...cells) {
    std::ostringstream out;
    ((out << "  " << std::setw(12) << cells), ...);
    return out.str() + "  ";
  };
  const std::string summary =
      line(team.rank(), own.messages, own.bytes, mostHeld_.load(),
           text(std::fixed, std::setprecision(1), team.secondsWaited() * 1e3)) +
      devices_ + '\n';
  const Word rounds = team.rounds();

  std::map<std::string, Totals> sums;
  std::string ranks;
  for (const std::string &each : team.gather(summary + rows)) {
    std::istringstream in(each);
    std::string rest;
    std::getline(in, rest);
    ranks += rest + '\n';
    for (Totals row;
         in >> row.occasions >> row.messages >> row.bytes && std::getline(in >> std::ws, rest);) {
      Totals &sum = sums[rest];
      sum = {row.occasions, sum.messages + row.messages, sum.bytes + row.bytes};
    }
  }
  std::vector<std::pair<std::string, Totals>> sorted(sums.begin(), sums.end());
  std::ranges::stable_sort(sorted, std::greater(),
                           [](const auto &row) { return row.second.bytes; });
  std::string lines = line("times", "messages", "bytes") + "what\n";
  for (const auto &[purpose, totals] : sorted)
    lines += line(totals.occasions, totals.messages, totals.bytes) + purpose + '\n';
  return text(lines, line(rounds, "", ""), "votes that the ranks are in step\n",
              line(overlaps_, "", ""),
              "launches whose interior ran on rank 0 while messages travelled\n",
              line("rank", "messages", "bytes sent", "bytes held", "waited ms"), "device\n", ranks,
              "  The times in the other tables are rank 0's. A kernel's GB/s counts all ranks' "
              "elements.\n");
}

} // namespace brook::detail::ranks
