#include "capi/description.h"

#include "capi/types.h"

#include <algorithm>

namespace brook::detail::capi {

brook_role roleOf(Role role) {
  constexpr int first = static_cast<int>(Role::Constant);
  static_assert(BROOK_VOUT == static_cast<int>(Role::Vout) - first);
  return static_cast<brook_role>(static_cast<int>(role) - first);
}

Description::Description(std::string_view bytes, LoadedModule &owner)
    : brook_module{}, interface_(ir::readInterface(bytes)) {
  for (const ir::Interface::Type &type : interface_.types)
    add(type);
  for (const ir::Interface::Kernel &kernel : interface_.kernels)
    add(kernel, owner);
  static_cast<brook_module &>(*this) = {interface_.source.c_str(), kernelList_.size(),
                                        kernelList_.data(), typeList_.size(), typeList_.data()};
}

void Description::add(const ir::Interface::Type &type) {
  const bool isStruct = !type.fields.empty();
  size_t alignment = isStruct ? 1 : ir::sizeOf(type.scalar);
  std::vector<brook_field> &fields = fields_.emplace_back();
  for (const ir::Interface::Field &field : type.fields) {
    fields.push_back({field.name.c_str(), &types_[field.type], field.offset, field.extents.size(),
                      field.extents.data()});
    alignment = std::max(alignment, alignments_[field.type]);
  }
  alignments_.push_back(alignment);
  types_.push_back({type.name.c_str(), isStruct ? BROOK_STRUCT : scalarOf(type.scalar),
                    isStruct ? 1 : type.width, type.size, fields.size(), fields.data()});
  typeList_.push_back(&types_.back());
}

void Description::add(const ir::Interface::Kernel &kernel, LoadedModule &owner) {
  std::vector<brook_parameter> &parameters = parameters_.emplace_back();
  size_t end = 0, strictest = 1;
  for (const ir::Interface::Parameter &parameter : kernel.parameters) {
    const bool isValue = parameter.role == Role::Constant;
    const size_t alignment = isValue ? alignments_[parameter.type] : alignof(void *),
                 offset = roundUp(end, alignment);
    parameters.push_back({parameter.name.c_str(), roleOf(parameter.role), &types_[parameter.type],
                          parameter.rank,
                          parameter.extents.empty() ? nullptr : parameter.extents.data(),
                          parameter.overwritten, offset});
    end = offset + (isValue                          ? types_[parameter.type].size
                    : parameter.role == Role::Reduce ? sizeof(brook_result)
                                                     : sizeof(void *));
    strictest = std::max(strictest, alignment);
  }
  DescribedKernel &described = kernels_.emplace_back();
  static_cast<brook_kernel &>(described) = {kernel.name.c_str(),    kernel.declaration.c_str(),
                                            kernel.comment.c_str(), kernel.isImplied,
                                            kernel.reports,         parameters.size(),
                                            parameters.data(),      roundUp(end, strictest)};
  described.module = &owner;
  described.number = kernelList_.size();
  kernelList_.push_back(&described);
}

} // namespace brook::detail::capi
