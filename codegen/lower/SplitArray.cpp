#include "codegen/lower/SplitArray.h"
#include "codegen/passes/lanes/Lanes.h"

namespace brcc::lowering {

using namespace ir;

SplitArray::SplitArray(Entry &entry, const std::string &name, Type type, unsigned count)
    : name(name), type(std::move(type)), entry(entry) {
  for (ScalarAt member : scalarsOf(this->type))
    arrays.push_back(
        entry.unset(name, member.scalar == Scalar::Bool ? Scalar::Int : member.scalar, count));
}

std::vector<Expr> SplitArray::lanesAt(const Number &first) const {
  std::vector<Expr> vectors;
  for (ScalarAt member : scalarsOf(type)) {
    const Expr &array = arrays[vectors.size()];
    Expr load = node(Op::LoadLanes, Type(array.type.scalar, laneCount), {first, Number(0)});
    load.variable = array.variable;
    vectors.push_back(entry.variable(name + "_lanes", convert(std::move(load), member.scalar)));
  }
  return vectors;
}

void SplitArray::storeLanes(const Number &first, const std::vector<Expr> &vectors) const {
  for (size_t i = 0; i < arrays.size(); ++i)
    entry.emit(statement(Stmt::Kind::StoreLanes,
                         {element(arrays[i], first), convert(vectors[i], arrays[i].type.scalar)}));
}

Expr SplitArray::valueAt(const Number &index) const {
  if (type.isScalar())
    return entry.variable(name + "_value", convert(element(arrays[0], index), type.scalar));
  Expr value = entry.variable(name + "_value", zero(type));
  std::vector<Expr> scalars = scalarsIn(value);
  for (size_t i = 0; i < arrays.size(); ++i)
    entry.set(scalars[i], convert(element(arrays[i], index), scalars[i].type.scalar));
  return value;
}

void SplitArray::store(const Number &index, const Expr &value) const {
  std::vector<Expr> scalars = scalarsIn(value);
  for (size_t i = 0; i < arrays.size(); ++i)
    entry.set(element(arrays[i], index), convert(scalars[i], arrays[i].type.scalar));
}

const Function &inLanes(Entry &entry, const Function &part) {
  const Function *widened = lanes::runInLanes(entry.arena, part);
  if (!widened)
    throw LoweringFailure("a part of the kernel does not run in lanes");
  requireSound("run in lanes", {widened});
  return *widened;
}

} // namespace brcc::lowering
