#include "frontend/host/Interface.h"
#include "frontend/host/Comments.h"

#include <algorithm>
#include <span>

namespace brcc {
namespace {

using ir::Interface;

std::vector<uint64_t> widened(const std::vector<uint32_t> &extents) {
  return {extents.begin(), extents.end()};
}

/// A struct's has the namespaces and structs around it.
std::string qualifiedName(const ir::Type &type) {
  std::string_view host = type.record ? std::string_view(type.record->hostName) : "";
  host = host.substr(0, host.find('<'));
  const size_t first = host.find("::"), last = host.rfind("::");
  return cat(first == last ? "" : host.substr(first + 2, last - first), type.name());
}

class Describer {
public:
  Describer(const Source &source, const Analysis &analysis) : source(source), analysis(analysis) {}

  Interface run() {
    interface.source = source.files[0].path;
    interface.kernels.resize(analysis.module.kernels.size());
    for (const auto &[name, info] : analysis.kernels)
      if (info.defined)
        for (const ir::HostKernel::Instance &instance : info.host.launches)
          if (instance.number < interface.kernels.size() &&
              analysis.module.kernels[instance.number].function == instance.function)
            interface.kernels[instance.number] = describe(info, instance);
    return std::move(interface);
  }

private:
  Interface::Kernel describe(const KernelInfo &info, const ir::HostKernel::Instance &instance) {
    const ir::Function &function = *instance.function;
    std::string name;
    for (const std::string &space : info.host.space)
      name += space + "::";
    name += source[info.name].text;
    name += function.name.substr(std::min(function.name.size(), function.name.find('<')));
    Interface::Kernel kernel{
        name, signatureOf(function), commentOn(info, function),
        std::ranges::all_of(instance.arguments, &ir::HostKernel::TemplateArgument::isImplied),
        function.effects.reports};
    for (const ir::Variable *each : std::span(function.parameters).first(arityOf(function)))
      kernel.parameters.push_back({each->name, each->role, numberOf(each->type), each->rank,
                                   widened(each->declaredExtents), each->overwritten});
    return kernel;
  }

  /// That of its definition, or else of its first declaration.
  std::string commentOn(const KernelInfo &info, const ir::Function &function) const {
    const auto next = analysis.kernelAt.upper_bound(function.range.first);
    std::string own =
        next == analysis.kernelAt.begin() ? "" : commentAbove(source, std::prev(next)->first);
    return own.empty() ? commentAbove(source, info.first) : own;
  }

  size_t numberOf(const ir::Type &type) {
    const bool isBool = type.nominal && type.nominal->kind == ir::Nominal::Kind::StoredBool;
    const ir::Type plain = type.record ? ir::Type(*type.record) : ir::Type(type.scalar, type.width);
    Interface::Type described{isBool ? "bool" : qualifiedName(plain),
                              isBool ? ir::Scalar::Bool : plain.scalar, plain.width, plain.size()};
    const std::pair key(type.record, described.name);
    if (const auto known = numbers.find(key); known != numbers.end())
      return known->second;
    if (type.record)
      for (const ir::Field &field : type.record->fields)
        described.fields.push_back(
            {field.name, numberOf(field.type), field.offset, widened(field.type.extents)});
    interface.types.push_back(std::move(described));
    return numbers[key] = interface.types.size() - 1;
  }

  const Source &source;
  const Analysis &analysis;
  Interface interface;
  std::map<std::pair<const ir::Record *, std::string>, size_t> numbers;
};

} // namespace

Interface interfaceOf(const Source &source, const Analysis &analysis) {
  return Describer(source, analysis).run();
}

} // namespace brcc
