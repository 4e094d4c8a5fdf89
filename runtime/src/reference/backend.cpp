#include "reference/backend.h"

#include "base/error.h"
#include "base/kernel.h"
#include "base/profile.h"
#include "reference/keyed.h"
#include "reference/observer.h"
#include "reference/reorder.h"
#include "reference/run.h"

#include <algorithm>
#include <cfenv>
#include <climits>
#include <cstdlib>
#include <numeric>
#include <utility>

namespace brook::detail {
namespace {

/// Calls `action` with the position of each row of a view, and the bytes in a row.
template <class Action> void forEachRow(const Region &region, Action action) {
  Shape rows = region.view.extent;
  const size_t bytes = std::exchange(rows[0], 1) * region.elementSize;
  Shape position{};
  do
    action(position, bytes);
  while (advance(position, rows));
}

/// While it lives, this thread's processor takes denormal numbers for zero.
class Flushing {
public:
  Flushing() {
    std::fegetenv(&saved_);
    std::fenv_t flushing = saved_;
#if defined(__x86_64__)
    flushing.__mxcsr |= 0x8040;
#elif defined(__aarch64__)
    flushing.__fpcr |= 1 << 24;
#endif
    std::fesetenv(&flushing);
  }
  Flushing(const Flushing &) = delete;
  Flushing &operator=(const Flushing &) = delete;
  ~Flushing() { std::fesetenv(&saved_); }

private:
  std::fenv_t saved_{};
};

struct PassedFence final : Fence {
  bool reached() override { return true; }
};

class ReferenceBackend final : public Backend {
public:
  std::string name() const override { return referenceName; }

  std::shared_ptr<Buffer> allocate(Word bytes) override {
    return std::make_shared<HostBuffer>(*this, bytes);
  }

  void zero(Buffer &buffer, Word bytes) override {
    std::memset(static_cast<HostBuffer &>(buffer).data, 0, bytes);
  }

  void upload(const Region &destination, const void *source) override {
    const profile::Span span(profile::uploads, destination.bytes());
    const auto *next = static_cast<const std::byte *>(source);
    forEachRow(destination, [&](const Shape &row, size_t bytes) {
      std::memcpy(hostElement(destination, row), next, bytes);
      next += bytes;
    });
  }

  void download(const Region &source, void *destination, Wait /*wait*/) override {
    const profile::Span span(profile::downloads, source.bytes());
    auto *next = static_cast<std::byte *>(destination);
    forEachRow(source, [&](const Shape &row, size_t bytes) {
      std::memcpy(next, hostElement(source, row), bytes);
      next += bytes;
    });
  }

  void copy(const Region &destination, const Region &source) override {
    const profile::Span span(profile::copies, source.bytes());
    forEachRow(source, [&](const Shape &row, size_t bytes) {
      std::memcpy(hostElement(destination, row), hostElement(source, row), bytes);
    });
  }

  void fill(const Region &destination, const Bytes &element) override {
    const profile::Span span({profile::Activity::Kernel, "fill()"}, destination.bytes());
    const Bytes piece = repeated(element, divideUp(4096, element.size()));
    forEachRow(destination, [&](const Shape &row, size_t bytes) {
      for (size_t done = 0; done < bytes; done += piece.size())
        std::memcpy(hostElement(destination, row) + done, piece.data(),
                    std::min(piece.size(), bytes - done));
    });
  }

  Log run(const Launch &launch, const Mode &mode) override {
    const profile::Span span({profile::Activity::Kernel, launch.kernel.name});
    Observer observer(launch.kernel, mode);
    std::optional<Flushing> flushing;
    if (mode.flushesDenormals)
      flushing.emplace();
    const Word radix = mode.regroups ? 16 : 2;
    if (launch.scan)
      runReferenceScan(launch, radix, observer);
    else if (launch.kernel.code.isReduction())
      runReferenceReduction(launch, radix, observer);
    else
      runReferenceMap(launch, observer);
    return observer.takeLog();
  }

  unsigned scanCounts(const Region &counts) override {
    auto *first = reinterpret_cast<unsigned *>(hostData(counts));
    Word total = 0;
    for (unsigned &count : std::span(first, countOf(counts.view)))
      total = std::min<Word>(total + std::exchange(count, total), UINT_MAX);
    return total;
  }

  Region sequence(Word count) override {
    Region numbers = allocateRegion(*this, rowOf(count), sizeof(unsigned));
    auto *first = reinterpret_cast<unsigned *>(hostData(numbers));
    std::iota(first, first + count, 0U);
    return numbers;
  }

  Pairs sort(const Pairs &pairs, abi::Scalar keyType) override {
    return sortOnHost(pairs, keyType);
  }
  Pairs compact(const Pairs &pairs, abi::Scalar keyType) override {
    return compactOnHost(pairs, keyType);
  }
  FoldedRuns foldRuns(const KeyedFold &fold, const Mode &mode) override {
    std::optional<Flushing> flushing;
    if (mode.flushesDenormals)
      flushing.emplace();
    return foldRunsOnHost(fold, mode);
  }

  std::unique_ptr<Fence> fence() override { return std::make_unique<PassedFence>(); }
  void finish() override {}
};

} // namespace

HostBuffer::HostBuffer(Backend &backend, Word size)
    : Buffer(backend, size), data(static_cast<std::byte *>(std::calloc(size, 1))) {
  if (!data)
    fail("the host cannot allocate ", formatBytes(size));
  startedZeroed = true;
}

HostBuffer::~HostBuffer() { std::free(data); }

Backend &referenceBackend() {
  static Backend &backend = *new ReferenceBackend;
  return backend;
}

} // namespace brook::detail
