// Runs a group of calls as one launch.
#pragma once

#include "launch/fused_kernel.h"
#include "queue/window.h"

namespace brook::detail {

/// The group's calls are the first of the window.
class FusedLaunch {
public:
  FusedLaunch(Backend &backend, const Kernel &kernel, const fusion::Group &group,
              const Window &window);

  /// Throws a std::exception if it failed, and the calls can still run one by one. If they cannot,
  /// it delivers the error as they would.
  void run();
  /// Runs the launch on copies, then the calls one by one, and reports any difference. Throws
  /// before the calls if the launch fails.
  void verify();

private:
  const Call &callOf(const fusion::Operand &operand) const {
    return window_.calls[operand.member].call;
  }
  const StreamState *streamOf(unsigned operand) const;
  bool isWritten(unsigned operand) const;
  bool takesPieces(unsigned operand) const;

  void bind(bool toCopies);
  Region resultOf(unsigned operand, bool isCopy) const;
  bool changesItsInput() const;
  Region foldPieces(unsigned operand, bool isCopy) const;
  void commit(unsigned operand);
  std::string differenceIn(unsigned operand, const Bytes &fused) const;

  Backend &backend_;
  const fusion::Group &group_;
  const std::vector<fusion::Operand> &operands_;
  const Window &window_;
  Launch launch_;
};

/// "blur (a.br:3), 4 times step (a.br:9)"
std::string formatCalls(const std::vector<const Kernel *> &kernels);
std::vector<const Kernel *> kernelsOf(const Window &window, size_t count);

} // namespace brook::detail
