#include "opencl/backend.h"

#include "base/settings.h"
#include "opencl/limits.h"

#include "base/error.h"
#include "base/interrupt.h"
#include "base/kernel.h"
#include "base/shutdown.h"
#include "opencl/binary_cache.h"
#include "opencl/fill.h"
#include "opencl/library/keyed.h"
#include "opencl/library/library.h"
#include "opencl/specialiser.h"
#include "opencl/transfers.h"
#include "opencl/tuning/memory.h"

namespace brook::detail {
namespace {

struct EventFence final : Fence {
  explicit EventFence(OwnedEvent marker) : event(std::move(marker)) {}
  ~EventFence() override {
    if (isForkedChild())
      std::ignore = event.release();
  }
  bool reached() override {
    refuseInForkedChild();
    return isComplete(event.get());
  }

  OwnedEvent event;
};

class OpenclBackend final : public Backend {
public:
  explicit OpenclBackend(const DeviceInfo &device)
      : queue_(device), pool_(*this, queue_), programs_(queue_), specialisers_(queue_),
        transfers_(queue_), library_(*this, queue_.device, programs_), keyed_(*this, queue_) {
    queue_.onShortage = [this] { pool_.releaseIdle(); };
  }

  /// Finds what the driver does not say of itself.
  void open() {
    brcc::Target &target = queue_.device.target;
    target.prefersLanes = queue_.device.isTested && settings().lanes.value_or(target.isCpu);
    if (!queue_.device.isTested)
      target.faults = library_.findFaults();
    if (settings().lanes == true && !queue_.device.isTested)
      say(text("warning: BRT_LANES=1 is ignored, because lanes are not known to be right on ",
               name()));
    drainAtExit([this] { drain(); });
    if (settings().profile)
      profile::addSection("schedules on " + name(), [this] {
        std::string lines;
        for (Specialiser *each : specialisers_.all())
          lines += each->report();
        return lines;
      });
  }

  std::string name() const override { return queue_.device.name; }
  bool keepsDenormals() const override { return queue_.device.keepsDenormals; }
  bool needsVendorMath() const override { return queue_.device.target.needsVendorMath; }

  std::shared_ptr<Buffer> allocate(Word bytes) override {
    refuseInForkedChild();
    return pool_.allocate(bytes);
  }
  std::shared_ptr<Buffer> borrow(void *host, Word bytes, unsigned alignment) override {
    refuseInForkedChild();
    const bool fits = queue_.device.isCpu() && bytes > tuning::deferredUploadBytes &&
                      reinterpret_cast<uintptr_t>(host) % alignment == 0;
    return fits ? pool_.borrow(host, bytes) : nullptr;
  }
  std::shared_ptr<Buffer> slice(const std::shared_ptr<Buffer> &whole, Word offset) override {
    return pool_.slice(whole, offset);
  }

  void zero(Buffer &buffer, Word bytes) override {
    refuseInForkedChild();
    transfers_.zero(buffer, bytes);
  }

  void upload(const Region &destination, const void *source) override {
    refuseInForkedChild();
    transfers_.upload(destination, source);
  }

  void download(const Region &source, void *destination, Wait wait) override {
    refuseInForkedChild();
    transfers_.download(source, destination, wait);
  }

  void copy(const Region &destination, const Region &source) override {
    refuseInForkedChild();
    transfers_.copy(destination, source);
  }

  void fill(const Region &destination, const Bytes &element) override {
    refuseInForkedChild();
    fillOnDevice(programs_, queue_.device, destination, element);
  }

  Log run(const Launch &launch, const Mode &mode) override {
    refuseInForkedChild();
    try {
      return specialisers_.of(launch.kernel).run(*this, launch, mode);
    } catch (const Error &error) {
      fail(error.what(), exceededLimits(queue_.device, launch));
    }
  }

  unsigned scanCounts(const Region &counts) override {
    return load<unsigned>(downloaded(library_.scanCounts(counts, "(vout scan)")).data());
  }

  Region sequence(Word count) override { return library_.sequence(count); }

  Pairs sort(const Pairs &pairs, abi::Scalar keyType) override {
    return library_.sort(pairs, keyType);
  }
  Pairs compact(const Pairs &pairs, abi::Scalar keyType) override {
    return library_.compact(pairs, keyType);
  }
  FoldedRuns foldRuns(const KeyedFold &fold, const Mode &mode) override {
    return keyed_.run(fold, mode);
  }

  std::unique_ptr<Fence> fence() override {
    refuseInForkedChild();
    return std::make_unique<EventFence>(queue_.marker());
  }
  void start() noexcept override { clFlush(queue_.get()); }
  void finish() override {
    refuseInForkedChild();
    if (!mayBeAbandoned())
      queue_.finish();
    else if (!queue_.finishUnlessInterrupted())
      abandonIfInterrupted();
  }

  const brcc::Target *fusionTarget() const override {
    return settings().fuses ? &queue_.device.target : nullptr;
  }
  Word largestBuffer() const override { return queue_.device.largestBuffer; }
  void checkSize(Word bytes) const override {
    refuseInForkedChild();
    pool_.checkSize(bytes);
  }
  void checkSupport(const Kernel &kernel) const override {
    requireSupport(queue_.device, kernel, false);
  }
  void leaveNote(const std::string &note) override {
    if (const CacheEntry entry(queue_.device, note, noteFormat); entry.enabled())
      entry.save(noteFormat);
  }
  bool findsNote(const std::string &note) const override {
    return CacheEntry(queue_.device, note, noteFormat).load().has_value();
  }

private:
  static constexpr const char *noteFormat = "note";

  void drain() {
    const Caller caller({}, "exit");
    flush(FlushCause::Exit);
    try {
      finish();
    } catch (const Error &error) {
      if (!drainFailed_.exchange(true))
        say(text("error: the last work on ", name(), " did not finish: ", error.what()));
      failAtExit();
    }
    for (Specialiser *each : specialisers_.all())
      each->settle();
  }

  Queue queue_;
  BufferPool pool_;
  Programs programs_;
  Specialisers specialisers_;
  Transfers transfers_;
  DeviceLibrary library_;
  KeyedFolder keyed_;
  std::atomic<bool> drainFailed_ = false;
};

} // namespace

std::unique_ptr<Backend> makeOpenclBackend(const DeviceInfo &device) {
  refuseInForkedChild();
  if (!device.shortcoming.empty())
    fail(device.name, " cannot be used: ", device.shortcoming);
  auto backend = std::make_unique<OpenclBackend>(device);
  backend->open();
  return backend;
}

} // namespace brook::detail
