#include "codegen/host/StructFields.h"
#include "support/Npy.h"
#include "support/Text.h"

namespace brcc {
namespace {

char kindOf(const ir::Type &type) {
  const ir::Scalar scalar = type.scalar;
  if (type.nominal && type.nominal->kind == ir::Nominal::Kind::StoredBool)
    return 'b';
  if (ir::isFixed(scalar))
    return 'u';
  return ir::isReal(scalar) ? 'f' : ir::isSigned(scalar) ? 'i' : 'u';
}

void appendPadding(std::string &descr, uint64_t bytes) {
  if (bytes > 0)
    descr += cat(", ('', '|V", bytes, "')");
}

/// Nested structs can double the text at each level, so it stops growing past a header's size.
void appendDescr(std::string &descr, const ir::Record &record) {
  uint64_t end = 0;
  descr += '[';
  for (const ir::Field &field : record.fields) {
    if (descr.size() > npy::longestHeader)
      return;
    appendPadding(descr, field.offset - end);
    descr += cat(end > 0 ? ", ('" : "('", field.name, "', ");
    if (field.type.record)
      appendDescr(descr, *field.type.record);
    else
      descr += npy::scalarDescr(kindOf(field.type), ir::sizeOf(field.type.scalar));
    npy::Axes axes(field.type.extents.begin(), field.type.extents.end());
    if (field.type.width > 1)
      axes.push_back(field.type.width);
    descr += axes.empty() ? ")" : cat(", ", npy::formatAxes(axes), ')');
    end = field.offset + field.type.size();
  }
  appendPadding(descr, record.size - end);
  descr += ']';
}

} // namespace

std::string describeFields(const ir::Record &record, const std::string &objectName) {
  std::string descr;
  appendDescr(descr, record);
  // The priority lets a program's own static objects load and save.
  return cat("static const ::brook::abi::KnownStruct ", objectName,
             " __attribute__((__init_priority__(101))) = {static_cast<", record.hostName,
             " *>(nullptr), ", stringLiteral(record.name), ", ",
             descr.size() > npy::longestHeader ? "nullptr" : stringLiteral(descr), "}; ");
}

} // namespace brcc
