#include "codegen/Layout.h"

#include <algorithm>

namespace brcc {
namespace {

// The sizes of the structs in brook/abi.h.
constexpr uint64_t viewBytes = 9 * 8, inputViewBytes = 17 * 8, foldBytes = 23 * 8;
/// The least room for arguments that OpenCL promises.
constexpr uint64_t argumentBytes = 1024;

} // namespace

uint64_t Layout::bytesOf(const ir::Variable &parameter) {
  if (hasBuffer(parameter) && parameter.role != ir::Role::Reduce)
    return parameter.isInput() ? inputViewBytes : viewBytes;
  return parameter.role == ir::Role::Constant ? parameter.type.size() : 0;
}

Layout::Layout(const ir::Function &kernel)
    : arguments{domainBytes}, isReduction(kernel.find(ir::Role::Reduce) != nullptr),
      usesPosition(kernel.find(ir::Role::Instance) || kernel.find(ir::Role::IndexOf)) {
  for (const ir::Variable *parameter : kernel.parameters) {
    Block &block = parameter->isInput() || parameter->isOutput() ? views : arguments;
    uint64_t bytes = bytesOf(*parameter);
    if (bytes > 0)
      block.size = ir::roundUp(block.size, hasBuffer(*parameter) ? 8 : parameter->type.alignment());
    offsets.push_back(block.size);
    block.size += bytes;
  }
  arguments.size = ir::roundUp(arguments.size, 8);
  // C has no empty struct.
  views.size = isReduction ? foldBytes : std::max<uint64_t>(views.size, 8);
  uint64_t pointers = 8 * (3 + std::ranges::count_if(kernel.parameters,
                                                     [](auto *each) { return hasBuffer(*each); }));
  arguments.inBuffer = pointers + arguments.size + (isReduction ? foldBytes : 0) > argumentBytes;
  views.inBuffer =
      !isReduction &&
      pointers + (arguments.inBuffer ? 0 : arguments.size) + views.size > argumentBytes;
}

} // namespace brcc
