#include "opencl/backend.h"

#include "base/error.h"
#include "base/parameters.h"
#include "base/shutdown.h"
#include "opencl/dispatcher.h"
#include "opencl/library/library.h"
#include "opencl/transfers.h"

namespace brook::detail {
namespace {

struct EventFence final : Fence {
  explicit EventFence(OwnedEvent marker) : event(std::move(marker)) {}
  bool reached() override { return isComplete(event.get()); }

  OwnedEvent event;
};

class OpenclBackend final : public Backend {
public:
  explicit OpenclBackend(const DeviceInfo &device)
      : queue_(device), pool_(*this, queue_), programs_(queue_), transfers_(queue_),
        library_(*this, queue_.device, programs_) {
    drainAtExit([this] { drain(); });
  }

  std::string name() const override { return queue_.device.name; }
  std::shared_ptr<Buffer> allocate(Word bytes) override { return pool_.allocate(bytes); }
  void zero(Buffer &buffer, Word bytes) override { transfers_.zero(buffer, bytes); }

  void upload(const Region &destination, const void *source) override {
    transfers_.upload(destination, source);
  }

  void download(const Region &source, void *destination, Wait wait) override {
    transfers_.download(source, destination, wait);
  }

  void copy(const Region &destination, const Region &source) override {
    transfers_.copy(destination, source);
  }

  Log run(const Launch &launch, const Mode &mode) override {
    Dispatcher dispatcher(*this, queue_.device, programs_, launch, mode);
    if (launch.scan)
      dispatchScan(dispatcher);
    else if (isReduction(launch.kernel))
      dispatchReduction(dispatcher);
    else
      dispatchMap(dispatcher);
    return dispatcher.takeLog();
  }

  unsigned scanCounts(const Region &counts) override {
    return load<unsigned>(downloaded(library_.scanCounts(counts, "(vout scan)")).data());
  }

  Pairs sort(const Pairs &pairs, abi::Scalar keyType) override {
    return library_.sort(pairs, keyType);
  }
  Pairs compact(const Pairs &pairs, abi::Scalar keyType) override {
    return library_.compact(pairs, keyType);
  }

  std::unique_ptr<Fence> fence() override { return std::make_unique<EventFence>(queue_.marker()); }
  void finish() override { queue_.finish(); }

private:
  void drain() {
    try {
      finish();
    } catch (const Error &error) {
      if (!drainFailed_.exchange(true))
        say(text("error: the last work on ", name(), " did not finish: ", error.what()));
      failAtExit();
    }
  }

  Queue queue_;
  BufferPool pool_;
  Programs programs_;
  Transfers transfers_;
  DeviceLibrary library_;
  std::atomic<bool> drainFailed_ = false;
};

} // namespace

std::unique_ptr<Backend> makeOpenclBackend(const DeviceInfo &device) {
  return std::make_unique<OpenclBackend>(device);
}

} // namespace brook::detail
