#include "base/large_stack.h"

#include "base/error.h"

#include <pthread.h>

#include <cfenv>
#include <cstring>
#include <future>

namespace brook::detail {

void onLargeStack(const std::function<void()> &action) {
  // Only the pages that it touches cost memory.
  constexpr size_t stackBytes = size_t{128} << 20;
  std::packaged_task<void()> task([&] {
    std::fesetenv(FE_DFL_ENV);
    action();
  });
  std::future<void> outcome = task.get_future();
  const auto start = [](void *given) -> void * {
    (*static_cast<std::packaged_task<void()> *>(given))();
    return nullptr;
  };
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, stackBytes);
  pthread_t thread{};
  const int status = pthread_create(&thread, &attributes, start, &task);
  pthread_attr_destroy(&attributes);
  if (status != 0)
    fail("the host cannot start a thread: ", std::strerror(status));
  pthread_join(thread, nullptr);
  outcome.get();
}

} // namespace brook::detail
