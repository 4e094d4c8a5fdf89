// Building entry points and enqueuing them.
#pragma once

#include "opencl/pool.h"

#include <map>

namespace brook::detail {

/// A buffer, or else a block of bytes.
struct KernelArgument {
  const Region *region;
  std::span<const std::byte> bytes;
};

/// The driver would not take a program's first dispatch, so none of that has run.
class Refused : public Error {
public:
  using Error::Error;

  /// Its place in the plan, and whether the steps before it changed a stream.
  size_t step = 0;
  bool leftTrace = false;
};

/// One built entry point. Any thread may enqueue it.
class Program {
public:
  Program(Queue &queue, std::string source, std::string options, std::string name);

  /// The largest group that the device confirms for it.
  size_t groupLimit() const { return groupLimit_; }
  /// What a group takes of local memory.
  Word localBytes() const { return localBytes_; }
  /// Sets `accepted` once the driver has taken any of it, even if something fails after that.
  void enqueue(std::span<const KernelArgument> arguments, const Range &range, const char *label,
               Stopwatch *stopwatch = nullptr, bool *accepted = nullptr);
  /// After a refusal, frees what the driver holds for it. Any later dispatch is refused too.
  void retire();

  const std::string source;
  const std::string options;
  const std::string name;

private:
  /// What an argument was last set to.
  struct Setting {
    Word serial = 0;
    Bytes bytes;

    bool holds(const KernelArgument &argument) const;
  };

  /// Setting an argument costs a good part of a launch, so a few sets of them stay ready.
  struct Instance {
    OwnedKernel kernel;
    std::vector<Setting> settings;
  };

  Instance makeInstance() const;
  /// `set` takes the kernel, and the index, size and value of each argument that changes.
  template <class Set> cl_kernel withArguments(std::span<const KernelArgument> arguments, Set set);
  bool mayBePosted(std::span<const KernelArgument> arguments, const Range &range) const;
  void post(std::span<const KernelArgument> arguments, const Range &range);

  Queue &queue_;
  OwnedProgram program_;
  /// The most recently used comes last.
  std::vector<Instance> instances_;
  size_t groupLimit_;
  Word localBytes_;
  std::mutex mutex_;
  bool dispatched_ = false;
};

/// Builds each kernel of the runtime's own when it is first needed.
class Programs {
public:
  explicit Programs(Queue &queue) : queue_(queue) {}

  /// Its name tells it from all others.
  Program &builtin(const char *source, const char *name, const std::string &macros = "");

private:
  struct Slot {
    std::mutex mutex;
    std::unique_ptr<Program> program;
  };

  Queue &queue_;
  std::mutex mutex_;
  std::map<std::string, Slot> slots_;
};

} // namespace brook::detail
