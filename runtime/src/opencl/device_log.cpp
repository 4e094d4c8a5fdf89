#include "opencl/device_log.h"

#include "base/kernel.h"
#include "base/settings.h"

#include <algorithm>
#include <climits>

namespace brook::detail {
namespace {

constexpr unsigned wordSize = 4;

size_t recordOffset(unsigned index) { return sizeof(LogHeader) + index * sizeof(SiteRecord); }

unsigned tableWords(const Kernel &kernel) {
  return recordOffset(kernel.endSite - kernel.firstSite) / wordSize;
}

unsigned printCapacity(const Launch &launch) {
  const Kernel &kernel = launch.kernel;
  const Site *sites = kernel.module.sites.data();
  const auto prints = [](const Site &site) { return site.kind == SiteKind::Print; };
  if (std::none_of(sites + kernel.firstSite, sites + kernel.endSite, prints))
    return 0;
  const Word elements = std::min<Word>(countOf(launch.domain.extent), 1 << 18);
  return std::max<Word>(elements * 64, 1 << 20);
}

} // namespace

DeviceLog::DeviceLog(Backend &backend, const Launch &launch, bool check)
    : kernel_(launch.kernel), owners_(launch.bindings.size()) {
  const unsigned turns = check ? settings().turnLimit : UINT_MAX;
  const LogHeader header{
      turns, turns, kernel_.firstSite, tableWords(kernel_), printCapacity(launch), 0, 0};
  Word size = Word{header.printStart} + header.printCapacity;
  for (unsigned i = 0; check && i < owners_.size(); ++i)
    if (isScatter(kernel_.parameters[i].role)) {
      owners_[i] = size;
      size += endOf(launch.bindings[i].region.view);
    }
  region_ = zeroedRegion(backend, rowOf(size), wordSize);

  Bytes table(size_t{header.printStart} * wordSize);
  std::memcpy(table.data(), &header, sizeof header);
  const SiteRecord blank{.lowest = INT_MAX, .highest = INT_MIN};
  for (unsigned i = 0; i < kernel_.endSite - kernel_.firstSite; ++i)
    std::memcpy(&table[recordOffset(i)], &blank, sizeof blank);
  backend.upload(words(0, header.printStart), table.data());
}

Region DeviceLog::words(Word start, Word count) const {
  return {region_.buffer, subView(region_.view, {start}, rowOf(count)), wordSize};
}

Log DeviceLog::read() const {
  const Bytes table = downloaded(words(0, tableWords(kernel_)));
  Log log;
  for (unsigned site = kernel_.firstSite; site < kernel_.endSite; ++site) {
    const Finding finding{site, load<SiteRecord>(&table[recordOffset(site - kernel_.firstSite)])};
    if (finding.count() != 0)
      log.findings.push_back(finding);
  }
  readLines(load<LogHeader>(table.data()), log);
  return log;
}

void DeviceLog::readLines(const LogHeader &header, Log &log) const {
  log.droppedLines = header.printDropped;
  const Bytes bytes =
      downloaded(words(header.printStart, std::min(header.printUsed, header.printCapacity)));
  for (size_t at = 0; at < bytes.size();) {
    // The first line that did not fit leaves zeros.
    const unsigned site = load<unsigned>(&bytes[at]) - 1;
    if (site < kernel_.firstSite || site >= kernel_.endSite)
      return;
    const size_t count = kernel_.module.sites[site].values.size();
    const size_t end = at + wordSize + (count + 1) * sizeof(Word);
    if (end > bytes.size())
      return;
    PrintedLine line{site, load<Word>(&bytes[at + wordSize]), {}};
    for (at += wordSize + sizeof(Word); at < end; at += sizeof(Word))
      line.values.push_back(load<Word>(&bytes[at]));
    log.lines.push_back(std::move(line));
  }
}

} // namespace brook::detail
