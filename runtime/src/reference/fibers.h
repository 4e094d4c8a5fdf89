// Runs the elements of a group side by side on one thread, so that they can meet at barriers.
#pragma once

#include <functional>
#include <memory>
#include <vector>

namespace brook::detail {

class Fibers {
public:
  using Step = std::function<void(size_t member)>;

  explicit Fibers(size_t count);
  ~Fibers();

  /// Runs `body` for each member in turn, each up to its next abi::barrier(), until all are done.
  /// Calls `enter` before each turn.
  void run(const Step &body, const Step &enter);
  /// Ends the running member's turn.
  void yield();

private:
  struct Context;
  struct Fiber;

  static void start();

  std::unique_ptr<Context> scheduler_;
  std::vector<std::unique_ptr<Fiber>> fibers_;
  const Step *body_ = nullptr;
  size_t running_ = 0;
};

} // namespace brook::detail
