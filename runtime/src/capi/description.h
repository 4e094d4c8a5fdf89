// A module's interface, as the structs of the C API.
#pragma once

#include "ir/module/Interface.h"

#include <brook/abi.h>
#include <brook/capi.h>

#include <atomic>
#include <deque>

namespace brook::detail::capi {

class LoadedModule;

struct DescribedKernel : brook_kernel {
  LoadedModule *module;
  unsigned number;
  /// The descriptor that was last found to agree with this.
  mutable std::atomic<const abi::Kernel *> confirmed = nullptr;
};

class Description : public brook_module {
public:
  /// Throws ir::BadModule.
  Description(std::string_view bytes, LoadedModule &owner);
  Description(const Description &) = delete;
  Description &operator=(const Description &) = delete;

private:
  void add(const brcc::ir::Interface::Type &type);
  void add(const brcc::ir::Interface::Kernel &kernel, LoadedModule &owner);

  const brcc::ir::Interface interface_;
  std::deque<brook_type> types_;
  /// What a C compiler aligns each of the types to.
  std::vector<size_t> alignments_;
  std::deque<std::vector<brook_field>> fields_;
  std::deque<DescribedKernel> kernels_;
  std::deque<std::vector<brook_parameter>> parameters_;
  std::vector<const brook_type *> typeList_;
  std::vector<const brook_kernel *> kernelList_;
};

brook_role roleOf(brcc::ir::Role role);

} // namespace brook::detail::capi
