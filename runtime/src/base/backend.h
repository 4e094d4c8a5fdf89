// What a back end does. Its operations take effect in the order of their calls, from any thread.
#pragma once

#include "base/elements.h"
#include "base/kernel.h"
#include "base/waiting.h"
#include "codegen/emit/Log.h"

#include <atomic>
#include <memory>
#include <optional>
#include <span>

namespace brook::detail {

using brcc::LogHeader;
using brcc::SiteRecord;

class Backend;
struct Recording;

struct Buffer {
  Buffer(Backend &backend, Word size) : owner(backend), bytes(size) {}
  Buffer(const Buffer &) = delete;
  Buffer &operator=(const Buffer &) = delete;
  virtual ~Buffer() = default;

  Backend &owner;
  const Word bytes;
  /// It held only zeros when it was handed out.
  bool startedZeroed = false;
};

/// Some elements of a buffer.
struct Region {
  std::shared_ptr<Buffer> buffer;
  View view;
  unsigned elementSize;

  Word bytes() const { return countOf(view) * elementSize; }
  Backend &backend() const { return buffer->owner; }
};

/// What one parameter stands for in a launch: a region, a constant, or neither.
struct Binding {
  Region region;
  const void *constant;
};

/// Makes a reduction of a dense input keep every partial result.
struct Scan {
  /// The first result of an exclusive scan; empty for an inclusive one.
  Bytes first;
};

inline brcc::ScanKind scanKindOf(const std::optional<Scan> &scan) {
  if (!scan)
    return brcc::ScanKind::None;
  return scan->first.empty() ? brcc::ScanKind::Inclusive : brcc::ScanKind::Exclusive;
}

/// Dense regions of one length, of which the values may be missing.
struct Pairs {
  Region keys;
  Region values;
};

/// A checked call of a kernel. What it reads overlaps what it writes only where an input and an
/// output are the very same view.
struct Launch {
  const Kernel &kernel;
  Domain domain;
  /// One for each parameter. A reduction's result starts its dense buffer.
  std::vector<Binding> bindings;
  /// A reduction's results in each dimension.
  Shape blocks;
  std::optional<Scan> scan;
  /// The device has accepted some of it.
  mutable bool isUnderWay = false;
};

/// When a launch gets a fast form in place of the plain one.
enum class Specialising : uint8_t { Never, WhenItPays, AtOnce };

/// Which of a launch's fast forms runs.
enum class Tuning : uint8_t { Off, Timed, InTurn };

/// How to run a launch.
struct Mode {
  Specialising specialising = Specialising::Never;
  Tuning tuning = Tuning::Off;
  /// The one that runs without tuning. The count goes round.
  unsigned candidate = 0;
  bool optimiser = true; ///< the driver's optimiser
  bool check = false;
  /// Reference back end: groups a reduction's elements in sixteens, not in pairs.
  bool regroups = false;
  /// Reference back end: treats denormal numbers as zero.
  bool flushesDenormals = false;
  /// OpenCL: receives what is sent to the device.
  Recording *recording = nullptr;
};

/// What one site reported during a launch.
struct Finding {
  unsigned site;
  SiteRecord record;

  Word count() const { return Word{record.countHigh} << 32 | record.countLow; }
};

struct PrintedLine {
  unsigned site;
  Word element;
  std::vector<Word> values;
};

struct Log {
  std::vector<Finding> findings;
  std::vector<PrintedLine> lines;
  Word droppedLines = 0;
  /// It ran in a fast form, and in which.
  bool wasSpecialised = false;
  unsigned candidate = 0;
};

/// Folds each run of equal adjacent keys, as codegen/lower/KeyedScan.h describes.
struct KeyedFold {
  /// A reduction with no other parameter.
  const Kernel &operation;
  /// They are not empty. A key is a scalar or a vector.
  Pairs pairs;
  abi::Scalar keyType;
  /// The result is every partial fold and no keys, and not the key and the total of each run.
  bool scans;

  const char *name() const { return scans ? "inclusiveScanByKey" : "reduceByKey"; }
  /// A scan of the values, for what logs and compares the launches of the operation.
  Launch asLaunch() const;
};

struct FoldedRuns {
  Pairs pairs;
  Log log;
};

/// A point in a back end's work.
struct Fence {
  virtual ~Fence() = default;
  virtual bool reached() = 0;
};

enum class Wait : uint8_t {
  No,
  Yes,
  /// Only the thread's present call needs the data, so an interrupted wait may leave it out.
  UnlessInterrupted
};

class Backend {
public:
  virtual ~Backend() = default;

  virtual std::string name() const = 0;
  /// The device that this process drives, where several ranks' devices act as one.
  virtual const Backend &local() const { return *this; }
  /// Every rank must then decide alike, and so by no clock.
  bool isDistributed() const { return &local() != this; }
  /// OpenCL lets a device flush denormal floats to zero.
  virtual bool keepsDenormals() const { return true; }
  virtual bool needsVendorMath() const { return false; }
  virtual std::shared_ptr<Buffer> allocate(Word bytes) = 0;
  /// A buffer that lies in the program's own memory; null if the device cannot work there, or if a
  /// copy is cheaper.
  virtual std::shared_ptr<Buffer> borrow(void * /*host*/, Word /*bytes*/, unsigned /*alignment*/) {
    return nullptr;
  }
  /// A buffer that is the rest of another from an offset on; null if none can start there.
  virtual std::shared_ptr<Buffer> slice(const std::shared_ptr<Buffer> & /*whole*/,
                                        Word /*offset*/) {
    return nullptr;
  }
  virtual void zero(Buffer &buffer, Word bytes) = 0;

  // No region here is empty, and those of a copy have one shape and different buffers.
  virtual void upload(const Region &destination, const void *source) = 0;
  virtual void download(const Region &source, void *destination, Wait wait) = 0;
  virtual void copy(const Region &destination, const Region &source) = 0;
  virtual void fill(const Region &destination, const Bytes &element) = 0;

  /// Waits for the launch only if it can report.
  virtual Log run(const Launch &launch, const Mode &mode) = 0;
  /// Replaces dense 32-bit counts with the sums of those before. Returns the total, saturated.
  virtual unsigned scanCounts(const Region &counts) = 0;
  /// A new region of 32-bit numbers that count from 0.
  virtual Region sequence(Word count) = 0;

  // These take pairs that are not empty, and return new regions.
  /// A stable sort by key.
  virtual Pairs sort(const Pairs &pairs, abi::Scalar keyType) = 0;
  /// The values whose keys are not zero, and no keys.
  virtual Pairs compact(const Pairs &pairs, abi::Scalar keyType) = 0;
  virtual FoldedRuns foldRuns(const KeyedFold &fold, const Mode &mode) = 0;

  virtual std::unique_ptr<Fence> fence() = 0;
  /// Sends all work so far on its way. Whoever waits for it learns of a failure.
  virtual void start() noexcept {}
  virtual void finish() = 0;

  /// What calls are fused for; null if each runs as it comes.
  virtual const brcc::Target *fusionTarget() const { return nullptr; }
  virtual Word largestBuffer() const { return ~Word{0}; }
  // These throw what `allocate` and `run` would, as far as that is known without trying.
  virtual void checkSize(Word /*bytes*/) const {}
  virtual void checkSupport(const Kernel & /*kernel*/) const {}
  /// Notes that later processes find in the cache.
  virtual void leaveNote(const std::string & /*note*/) {}
  virtual bool findsNote(const std::string & /*note*/) const { return false; }

  /// Runs the calls that wait, as WaitingCalls::flush says.
  void flush(FlushCause cause, const Storage *subject = nullptr) const {
    if (WaitingCalls *calls = waiting.load(std::memory_order_acquire))
      calls->flush(cause, subject);
  }

  /// Null until the first call.
  std::atomic<WaitingCalls *> waiting = nullptr;
};

/// Throws if that does not fit in memory addresses.
Word bytesFor(const Shape &shape, unsigned elementSize);
Region allocateRegion(Backend &backend, const Shape &shape, unsigned elementSize);
Region zeroedRegion(Backend &backend, const Shape &shape, unsigned elementSize);
Region uploadedRegion(Backend &backend, const Shape &shape, unsigned elementSize, const void *data);
Bytes downloaded(const Region &region);
/// Copies between regions of one shape, which may be empty, overlap, or lie on different devices.
void copyRegion(const Region &destination, const Region &source);
/// A dense copy.
Region cloneRegion(Backend &backend, const Region &source);
/// The region itself if it starts a dense buffer on that back end; else such a copy.
Region denseOn(Backend &backend, const Region &region);

} // namespace brook::detail
