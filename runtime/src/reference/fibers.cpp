#include "reference/fibers.h"

#include "base/mapping.h"

#include <brook/abi.h>

#include <ucontext.h>

// The sanitizers must be told about each change of stack. Weak declarations reach them even when
// only the program, and not this library, was built with one.
extern "C" {
[[gnu::weak]] void __sanitizer_start_switch_fiber(void **state, const void *bottom, size_t size);
[[gnu::weak]] void __sanitizer_finish_switch_fiber(void *state, const void **bottom, size_t *size);
[[gnu::weak]] void __asan_unpoison_memory_region(const volatile void *address, size_t size);
[[gnu::weak]] void *__tsan_get_current_fiber();
[[gnu::weak]] void *__tsan_create_fiber(unsigned flags);
[[gnu::weak]] void __tsan_destroy_fiber(void *fiber);
[[gnu::weak]] void __tsan_switch_to_fiber(void *fiber, unsigned flags);
}

namespace brook {
namespace detail {
namespace {

constexpr size_t stackSize = size_t{4} << 20;
constexpr size_t guardSize = size_t{64} << 10;

thread_local Fibers *active;

} // namespace

struct Fibers::Context {
  ucontext_t registers{};
  const void *stackBottom = nullptr;
  size_t stackBytes = 0;
  void *addressState = nullptr;
  void *threadState = nullptr;
  Context *resumedBy = nullptr;

  void switchTo(Context &next) {
    next.resumedBy = this;
    if (__sanitizer_start_switch_fiber)
      __sanitizer_start_switch_fiber(&addressState, next.stackBottom, next.stackBytes);
    if (__tsan_switch_to_fiber)
      __tsan_switch_to_fiber(next.threadState, 0);
    // Unlike swapcontext, this pair draws no warning from AddressSanitizer.
    volatile bool resumed = false;
    getcontext(&registers);
    if (!resumed) {
      resumed = true;
      setcontext(&next.registers);
    }
    arrive();
  }

  void arrive() const {
    if (__sanitizer_finish_switch_fiber)
      __sanitizer_finish_switch_fiber(addressState, &resumedBy->stackBottom,
                                      &resumedBy->stackBytes);
  }
};

struct Fibers::Fiber : Context {
  Mapping memory{guardSize + stackSize, MAP_NORESERVE | MAP_STACK};
  bool done = false;

  Fiber() {
    if (mprotect(memory.data(), guardSize, PROT_NONE) != 0 || getcontext(&registers) != 0)
      fail("the host cannot make a stack for each element of a group");
    stackBottom = registers.uc_stack.ss_sp = memory.data() + guardSize;
    stackBytes = registers.uc_stack.ss_size = stackSize;
    makecontext(&registers, start, 0);
    if (__tsan_create_fiber)
      threadState = __tsan_create_fiber(0);
  }

  ~Fiber() {
    // Its last frames never return, so their marks would outlive the mapping.
    if (__asan_unpoison_memory_region)
      __asan_unpoison_memory_region(memory.data() + stackSize, guardSize);
    if (__tsan_destroy_fiber)
      __tsan_destroy_fiber(threadState);
  }
};

Fibers::Fibers(size_t count) : scheduler_(std::make_unique<Context>()) {
  if (__tsan_get_current_fiber)
    scheduler_->threadState = __tsan_get_current_fiber();
  for (size_t i = 0; i < count; ++i)
    fibers_.push_back(std::make_unique<Fiber>());
}

Fibers::~Fibers() = default;

// A fiber serves one member of every group, and is dropped while it waits for the next.
void Fibers::start() {
  Fibers &self = *active;
  Fiber &fiber = *self.fibers_[self.running_];
  fiber.arrive();
  for (;;) {
    (*self.body_)(self.running_);
    fiber.done = true;
    self.yield();
  }
}

void Fibers::yield() { fibers_[running_]->switchTo(*scheduler_); }

void Fibers::run(const Step &body, const Step &enter) {
  active = this;
  body_ = &body;
  for (const auto &fiber : fibers_)
    fiber->done = false;
  for (size_t left = fibers_.size(); left != 0;)
    for (running_ = 0; running_ < fibers_.size(); ++running_) {
      Fiber &fiber = *fibers_[running_];
      if (fiber.done)
        continue;
      enter(running_);
      scheduler_->switchTo(fiber);
      left -= fiber.done ? 1 : 0;
    }
  active = nullptr;
}

} // namespace detail

void abi::barrier() {
  if (detail::active)
    detail::active->yield();
}

} // namespace brook
