#include "stream/storage.h"

#include "base/shutdown.h"

#include "base/error.h"

namespace brook::detail {

Storage::Storage(Backend &backend, const Shape &shape, unsigned elementSize)
    : backend_(&backend), whole_{nullptr, denseView(shape), elementSize}, hasBuffer_(false),
      owesZeros_(countOf(shape) != 0), written_(false) {
  backend.checkSize(bytesFor(shape, elementSize));
  if (!backend.fusionTarget())
    allocate();
}

Storage::Storage(Region contents)
    : backend_(&contents.backend()), whole_(std::move(contents)), hasBuffer_(true),
      owesZeros_(false), written_(true), usedSinceFence_(true) {}

Storage::~Storage() {
  try {
    if (downloading_ && !isForkedChild())
      backend().finish();
  } catch (const std::exception &) {
    const std::string message = "an asynchronous write failed: " + currentCause();
    throwsErrors() ? keepForNextCall(message) : say("error: " + message);
  }
}

void Storage::allocate() {
  if (hasBuffer_)
    return;
  const std::lock_guard lock(mutex_);
  if (hasBuffer_)
    return;
  whole_.buffer = allocateRegion(backend(), shape(), whole_.elementSize).buffer;
  if (whole_.buffer->startedZeroed)
    owesZeros_ = false;
  hasBuffer_ = true;
}

Region Storage::use(const View &view) {
  allocate();
  usedSinceFence_.store(true, std::memory_order_relaxed);
  return {whole_.buffer, view, whole_.elementSize};
}

Region Storage::contents(const View &view) {
  allocate();
  if (owesZeros_) {
    const std::lock_guard lock(mutex_);
    if (owesZeros_)
      backend().zero(*whole_.buffer, whole_.bytes());
    owesZeros_ = false;
  }
  return use(view);
}

Region Storage::destination(const View &view) { return isWhole(view) ? use(view) : contents(view); }

void Storage::markWritten() {
  owesZeros_.store(false, std::memory_order_release);
  written_.store(true, std::memory_order_relaxed);
}

void Storage::replace(const std::shared_ptr<Buffer> &buffer) {
  whole_.buffer = buffer;
  backend_.store(&buffer->owner, std::memory_order_release);
  hasBuffer_.store(true, std::memory_order_release);
  usedSinceFence_.store(true, std::memory_order_relaxed);
}

void Storage::moveTo(Backend &backend) {
  if (&backend != &this->backend())
    replace(cloneRegion(backend, contents(whole_.view)).buffer);
}

void Storage::downloadLater(const View &view, void *host) {
  const Region source = contents(view);
  const std::lock_guard lock(mutex_);
  // Ranks copy at once.
  downloading_ = !backend().isDistributed();
  downloaded_.reset();
  backend().download(source, host, Wait::No);
}

bool Storage::isDownloading() {
  if (!downloading_)
    return false;
  const std::lock_guard lock(mutex_);
  if (!downloaded_)
    downloaded_ = backend().fence();
  return downloading_ = !downloaded_->reached();
}

bool Storage::isIdle() {
  const std::lock_guard lock(mutex_);
  if (usedSinceFence_) {
    fence_ = backend().fence();
    usedSinceFence_ = false;
  }
  if (fence_ && fence_->reached())
    fence_.reset();
  return !fence_;
}

} // namespace brook::detail
