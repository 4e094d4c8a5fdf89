// The errors that wait in a brook::Stream<T>.
#pragma once

#include <brook/ErrorCodes.h>

#include <atomic>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

namespace brook::detail {

/// Shared by every stream that it reaches. If the last of them dies and nobody has read it, it
/// prints itself.
struct Failure {
  explicit Failure(std::string text) : message(std::move(text)) {}
  ~Failure();

  const std::string message;
  std::atomic<bool> seen = false;
};

class ErrorState {
public:
  void add(BRerror code, const std::shared_ptr<Failure> &failure);
  bool pending() const { return code_ != BR_NO_ERROR; }
  std::vector<std::shared_ptr<Failure>> pendingFailures() const;

  BRerror take();
  const char *log();

private:
  mutable std::mutex mutex_;
  std::atomic<BRerror> code_ = BR_NO_ERROR;
  std::vector<std::shared_ptr<Failure>> failures_;
  std::string log_;
};

} // namespace brook::detail
