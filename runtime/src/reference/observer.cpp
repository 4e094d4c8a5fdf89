#include "reference/observer.h"

#include "base/settings.h"

#include <algorithm>
#include <climits>

namespace brook {
namespace detail {
namespace {

thread_local Observer *current;

void limitTurns(Word turns) { abi::turnLimit = abi::groupTurnLimit = turns; }

} // namespace

Observer::Observer(const Kernel &kernel, const Mode &mode) : kernel_(kernel), check_(mode.check) {
  current = this;
  limitTurns(mode.check ? settings().turnLimit : ~Word{0});
}

Observer::~Observer() {
  current = nullptr;
  limitTurns(~Word{0});
}

void Observer::report(unsigned site, const std::array<Word, 3> &values) {
  // The reference code always has its checks, whose sites are read only if they may matter.
  if (site >= kernel_.module.sites.size())
    return;
  const SiteKind kind = kernel_.module.sites[site].kind;
  if (kind == SiteKind::EndlessLoop)
    abi::turnLimit = 0;
  if (!check_ && kind != SiteKind::Assert)
    return;
  const SiteRecord first{0, 0, INT_MAX, INT_MIN, element, {values[0], values[1], values[2]}};
  SiteRecord &record = records_.try_emplace(site, first).first->second;
  if (++record.countLow == 0)
    ++record.countHigh;
  const auto value =
      static_cast<int>(std::clamp<long long>(static_cast<long long>(values[0]), INT_MIN, INT_MAX));
  record.lowest = std::min(record.lowest, value);
  record.highest = std::max(record.highest, value);
}

void Observer::print(unsigned site, const Word *values) {
  const size_t count = kernel_.module.sites[site].values.size();
  log_.lines.push_back({site, element, {values, values + count}});
}

Word Observer::claim(const abi::Array &scatter, Word place) {
  if (!check_)
    return 0;
  std::vector<Word> &owners = owners_[scatter.data];
  owners.resize(std::max<Word>(owners.size(), scatter.end));
  if (owners[place] == 0)
    owners[place] = element + 1;
  return owners[place] == element + 1 ? 0 : owners[place];
}

Log Observer::takeLog() {
  for (const auto &[site, record] : records_)
    log_.findings.push_back({site, record});
  return std::move(log_);
}

} // namespace detail

__thread abi::Word abi::turnLimit = ~Word{0};
__thread abi::Word abi::groupTurnLimit = ~Word{0};

void abi::report(unsigned site, Word first, Word second, Word third) {
  detail::current->report(site, {first, second, third});
}

void abi::print(unsigned site, const Word *values) { detail::current->print(site, values); }

abi::Word abi::claim(const Array &scatter, Word element) {
  return detail::current->claim(scatter, element);
}

} // namespace brook
