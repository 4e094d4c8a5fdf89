#include "opencl/backend.h"

#include "base/error.h"
#include "base/parameters.h"
#include "base/shutdown.h"
#include "opencl/dispatcher.h"
#include "opencl/transfers.h"

namespace brook::detail {
namespace {

constexpr const char *scanSource =
#include "scan.cl.inc"
    ;

struct EventFence final : Fence {
  explicit EventFence(OwnedEvent marker) : event(std::move(marker)) {}
  bool reached() override { return isComplete(event.get()); }

  OwnedEvent event;
};

class OpenclBackend final : public Backend {
public:
  explicit OpenclBackend(const DeviceInfo &device)
      : queue_(device), pool_(*this, queue_), programs_(queue_), transfers_(queue_) {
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
    if (isReduction(launch.kernel))
      dispatchReduction(dispatcher);
    else
      dispatchMap(dispatcher);
    return dispatcher.takeLog();
  }

  unsigned scanCounts(const Region &counts) override {
    const Word count = countOf(counts.view);
    if (count == 1) {
      const auto total = load<unsigned>(downloaded(counts).data());
      zero(*counts.buffer, counts.bytes());
      return total;
    }
    static constexpr Word chunk = 64;
    const Region sums = allocateRegion(*this, rowOf(divideUp(count, chunk)), counts.elementSize);
    const auto pass = [&](const char *name) {
      Program &program = programs_.builtin(scanSource, name);
      const KernelArgument arguments[] = {{&counts, {}},
                                          {&sums, {}},
                                          {nullptr, std::as_bytes(std::span(&count, 1))},
                                          {nullptr, std::as_bytes(std::span(&chunk, 1))}};
      const size_t group =
          std::min({size_t{64}, program.groupLimit(), queue_.device.groupLimits[0]});
      program.enqueue(arguments, {{countOf(sums.view), 1, 1}, {group, 1, 1}}, "(vout scan)");
    };
    pass("sum_chunks");
    const unsigned total = scanCounts(sums);
    pass("scan_chunks");
    return total;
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
  std::atomic<bool> drainFailed_ = false;
};

} // namespace

std::unique_ptr<Backend> makeOpenclBackend(const DeviceInfo &device) {
  return std::make_unique<OpenclBackend>(device);
}

} // namespace brook::detail
