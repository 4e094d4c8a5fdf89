// Building entry points and enqueuing them.
#pragma once

#include "opencl/pool.h"
#include "opencl/range.h"

#include <map>
#include <set>

namespace brook::detail {

/// A buffer, or else a block of bytes.
struct KernelArgument {
  const Region *region;
  std::span<const std::byte> bytes;
};

/// One built entry point. Any thread may enqueue it.
class Program {
public:
  Program(Queue &queue, std::string source, std::string options, std::string name);

  /// The largest group that the device confirms for it.
  size_t groupLimit() const { return groupLimit_; }
  /// What a group takes of local memory.
  Word localBytes() const { return localBytes_; }
  void enqueue(std::span<const KernelArgument> arguments, const Range &range, const char *label);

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
  cl_kernel withArguments(std::span<const KernelArgument> arguments);

  Queue &queue_;
  OwnedProgram program_;
  /// The most recently used comes last.
  std::vector<Instance> instances_;
  size_t groupLimit_;
  Word localBytes_;
  std::mutex mutex_;
  bool dispatched_ = false;
};

/// Builds each entry point when a launch first needs it.
class Programs {
public:
  explicit Programs(Queue &queue) : queue_(queue) {}

  Program &entry(const abi::Kernel &kernel, const abi::Entry &entry, bool wide, bool optimiser);
  /// Adds a launch to those that could have used the entry point, and returns their elements.
  Word countDemand(const abi::Entry &entry, Word elements);
  /// A kernel of the runtime's own. Its name tells it from all others.
  Program &builtin(const char *source, const char *name, const std::string &macros = "");

private:
  struct Slot {
    std::mutex mutex;
    std::unique_ptr<Program> program;
  };

  template <class Make> Program &find(const void *identity, unsigned variant, Make make);

  Queue &queue_;
  std::mutex mutex_;
  std::map<std::pair<const void *, unsigned>, Slot> slots_;
  std::set<std::string> builtins_;
  std::map<const abi::Entry *, Word> demand_;
};

} // namespace brook::detail
