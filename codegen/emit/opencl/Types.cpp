// OpenCL pads and aligns vectors; the host does not. So memory holds packed twins of such types.
#include "codegen/emit/opencl/Program.h"

namespace brcc::opencl {
namespace {

using ir::Scalar;
using ir::Type;

bool hasTwin(const Type &type) { return type.record ? type.record->hasVectors : type.width > 1; }
bool isAlignedElement(const Type &type) { return !type.record && type.width != 3; }

std::string components(unsigned width, const char *prefix) {
  std::vector<std::string> names;
  names.reserve(width);
  for (unsigned i = 0; i < width; ++i)
    names.push_back(cat(prefix, "xyzw"[i]));
  return join(names);
}

std::string structText(Program &program, const ir::Record &record, bool packed) {
  Printer out;
  out.open("typedef struct");
  for (size_t i = 0; i < record.fields.size(); ++i) {
    const Type &type = record.fields[i].type;
    out.line(packed ? program.packedName(type.base()) : program.typeName(type.base()), ' ',
             program.names.field(record, i), extentsOf(type), ';');
  }
  out.close(' ', program.names.of(record), packed ? "_packed" : "", ";\n");
  return out.text();
}

} // namespace

std::string Program::typeName(const Type &type) {
  if (type.isVoid())
    return "void";
  if (type.record) {
    need("struct " + names.of(*type.record),
         [&] { return structText(*this, *type.record, false); });
    return names.of(*type.record);
  }
  if (type.scalar == Scalar::Double || (type.scalar == Scalar::Index && type.width > 1))
    needSection(type.scalar == Scalar::Double ? "double" : "lane_index");
  // A vector of truth values is a mask, in which true is -1.
  Scalar stored = ir::isFixed(type.scalar) ? ir::integerOfSize(ir::sizeOf(type.scalar), false)
                  : type.scalar == Scalar::Bool && type.width > 1 ? Scalar::Int
                                                                  : type.scalar;
  return cat(stored == Scalar::Index ? "brook_" : "", ir::nameOf(stored), widthSuffix(type.width));
}

std::string Program::packedName(const Type &type) {
  if (!hasTwin(type))
    return typeName(type);
  std::string name = (type.record ? names.of(*type.record) : typeName(type)) + "_packed";
  if (!type.record)
    return instantiate("packed_vector", name,
                       {{"S", typeName(type.scalar)}, {"fields", components(type.width, "")}});
  need(name, [&] { return structText(*this, *type.record, true); });
  return name;
}

std::string Program::elementName(const Type &type) {
  return isAlignedElement(type) ? typeName(type) : packedName(type);
}

std::string Program::unpack(const Type &type, const std::string &packed, bool isElement) {
  return isElement && isAlignedElement(type) ? packed : repack(type, packed, false);
}

std::string Program::pack(const Type &type, const std::string &value, bool isElement) {
  return isElement && isAlignedElement(type) ? value : repack(type, value, true);
}

std::string Program::repack(const Type &type, const std::string &value, bool packing) {
  if (!hasTwin(type))
    return value;
  std::string plain = typeName(type), packed = packedName(type),
              name = cat("brook_", packing ? "pack_" : "unpack_", plain);
  if (!type.record) {
    instantiate(packing ? "pack_vector" : "unpack_vector", name,
                {{"T", plain}, {"P", packed}, {"components", components(type.width, "v.")}});
    return cat(name, '(', value, ')');
  }
  need(name, [&] {
    Printer out;
    out.open("static ", packing ? packedName(type) : typeName(type), ' ', name, '(',
             packing ? typeName(type) : packedName(type), " brook_from)");
    out.line(packing ? packed : plain, " brook_to;");
    for (size_t i = 0; i < type.record->fields.size(); ++i) {
      const Type &field = type.record->fields[i].type;
      std::string path = '.' + names.field(*type.record, i);
      for (size_t d = 0; d < field.extents.size(); ++d) {
        out.open("for (int brook_", d, " = 0; brook_", d, " < ", field.extents[d], "; ++brook_", d,
                 ')');
        path += cat("[brook_", d, ']');
      }
      out.line("brook_to", path, " = ", repack(field.base(), "brook_from" + path, packing), ';');
      for (size_t d = 0; d < field.extents.size(); ++d)
        out.close();
    }
    out.line("return brook_to;");
    out.close('\n');
    return out.text();
  });
  return cat(name, '(', value, ')');
}

std::string Program::convertVector(const Type &to, const std::string &value) {
  if (to.width <= 4)
    return cat("convert_", typeName(to), '(', value, ')');
  needSection("vectors");
  return cat("brook_convert(", typeName(to), ", ", value, ')');
}

// A bare {0} cannot start a vector, so the first member is spelled out.
std::string Program::zeroOf(const Type &type) {
  if (type.isNumeric())
    return type.width > 1 ? cat('(', typeName(type), ")(0)") : "0";
  return cat('{', zeroOf(type.isArray() ? type.element() : type.record->fields[0].type), '}');
}

} // namespace brcc::opencl
