#include "ir/module/Interface.h"
#include "ir/module/Module.h"
#include "ir/module/Values.h"

#include <algorithm>

namespace brcc::ir {
namespace {

constexpr unsigned mostComponents = 4, mostIndices = 4;

void writeType(ValueWriter &out, const Interface::Type &type) {
  out.text(type.name);
  out.number(type.scalar);
  out.number(type.width);
  out.number(type.size);
  out.list(type.fields, [&](const Interface::Field &field) {
    out.text(field.name);
    out.number(field.type);
    out.number(field.offset);
    out.list(field.extents, [&](uint64_t extent) { out.number(extent); });
  });
}

void writeKernel(ValueWriter &out, const Interface::Kernel &kernel) {
  out.text(kernel.name);
  out.text(kernel.declaration);
  out.text(kernel.comment);
  out.number(kernel.isImplied);
  out.number(kernel.reports);
  out.list(kernel.parameters, [&](const Interface::Parameter &parameter) {
    out.text(parameter.name);
    out.number(parameter.role);
    out.number(parameter.type);
    out.number(parameter.rank);
    out.list(parameter.extents, [&](uint64_t extent) { out.number(extent); });
    out.number(parameter.overwritten);
  });
}

template <class Read> auto listOf(Values &in, Read read) {
  std::vector<decltype(read())> items;
  for (uint64_t left = in.length(); left > 0; --left)
    items.push_back(read());
  return items;
}

std::vector<uint64_t> readExtents(Values &in) {
  return listOf(in, [&] { return in.number(largestType); });
}

Interface::Field readField(Values &in, const std::vector<Interface::Type> &types, uint64_t room) {
  Interface::Field field{std::string(in.text()), in.below(types.size()), in.number(room),
                         readExtents(in)};
  uint64_t size = types[field.type].size;
  for (uint64_t extent : field.extents)
    size = std::min(size * extent, largestType + 1);
  requireOfModule(field.offset + size <= room, "a field lies outside its struct");
  return field;
}

Interface::Type readType(Values &in, const std::vector<Interface::Type> &earlier) {
  Interface::Type type{std::string(in.text()),
                       static_cast<Scalar>(in.below(static_cast<uint64_t>(Scalar::Index))),
                       static_cast<unsigned>(in.number(mostComponents)), in.number(largestType)};
  type.fields = listOf(in, [&] { return readField(in, earlier, type.size); });
  requireOfModule(type.size > 0 && (!type.fields.empty() ||
                                    type.size == uint64_t{sizeOf(type.scalar)} * type.width),
                  "a type has the wrong size");
  return type;
}

Interface::Parameter readParameter(Values &in, size_t types) {
  Interface::Parameter parameter{
      std::string(in.text()), static_cast<Role>(in.number(static_cast<uint64_t>(Role::Vout))),
      in.below(types),        static_cast<unsigned>(in.number(mostIndices)),
      readExtents(in),        in.flag()};
  requireOfModule(parameter.role >= Role::Constant &&
                      (parameter.extents.empty() || parameter.extents.size() == parameter.rank),
                  "no caller could pass one of its parameters");
  return parameter;
}

} // namespace

std::string writeInterface(const Interface &interface) {
  ValueWriter out;
  out.text(interface.source);
  out.list(interface.types, [&](const Interface::Type &type) { writeType(out, type); });
  out.list(interface.kernels, [&](const Interface::Kernel &kernel) { writeKernel(out, kernel); });
  return out.bytes();
}

Interface readInterface(std::string_view bytes) {
  Values in(Values(unsealed(bytes)).text());
  Interface interface{std::string(in.text())};
  for (uint64_t left = in.length(); left > 0; --left)
    interface.types.push_back(readType(in, interface.types));
  interface.kernels = listOf(in, [&] {
    return Interface::Kernel{std::string(in.text()),
                             std::string(in.text()),
                             std::string(in.text()),
                             in.flag(),
                             in.flag(),
                             listOf(in, [&] { return readParameter(in, interface.types.size()); })};
  });
  requireOfModule(in.atEnd(), "its interface goes on after its end");
  return interface;
}

} // namespace brcc::ir
