// lowerBound: a binary search for each query, in which all queries take the same number of turns.
#include "library/kernel_writer.h"
#include "library/operation.h"

#include <brook/Algorithms.h>

#include <climits>
#include <compare>

namespace brook::detail {
namespace {

using brcc::lowering::Number;

template <class Key, class Index> void searchOnHost(void *const *slots) {
  const auto &sorted = slotAs<abi::Array>(slots[0]);
  const Key *keys = static_cast<const Key *>(sorted.data) + sorted.offset;
  const auto isBefore = [&](Word place) {
    return std::is_lt(std::strong_order(keys[place], slotAs<Key>(slots[1])));
  };
  Word first = 0;
  for (Word rest = sorted.extent[0]; rest > 1; rest -= rest / 2)
    first += isBefore(first + rest / 2 - 1) ? rest / 2 : 0;
  slotAs<Index>(slots[2]) = static_cast<Index>(first + isBefore(first));
}

/// An integer that orders keys as a sort does.
Number rankOf(KernelWriter &out, const ir::Expr &key) {
  if (!ir::isReal(key.type.scalar))
    return out.let("rank", promoted(key));
  const Number bits = out.let(
      "bits", ir::apply(key.type.scalar == ir::Scalar::Float ? "as_int" : "as_long", {key}));
  const ir::Scalar word = bits.expr.type.scalar;
  const Number flipped = (bits >> (8 * ir::sizeOf(word) - 1)) & ir::highestOf(word);
  return out.let("rank", ir::binary(ir::Op::BitXor, bits, flipped));
}

const Kernel &searchKernel(abi::Scalar key, abi::Scalar index, bool isLong) {
  const auto reference = withScalarType(key, [&]<class Key>(Key) {
    return withScalarType(
        index, []<class Index>(Index) -> Kernel::Reference { return searchOnHost<Key, Index>; });
  });
  const ir::Scalar position = isLong ? ir::Scalar::Long : ir::Scalar::Int;
  const KernelKey name{"lowerBound", key, index, ir::sizeOf(position)};
  return libraryKernel(name, reference, [&](KernelWriter &out) {
    const ir::Variable &sorted = *out.add("sorted", irScalarOf(key), Role::Gather).variable;
    const ir::Expr query = out.add("query", irScalarOf(key), Role::Input),
                   result = out.add("index", irScalarOf(index), Role::Output);
    const Number wanted = rankOf(out, query), first = out.variable("first", ir::zero(position)),
                 rest = out.variable("rest", ir::convert(ir::extent(sorted, 0), position));
    const auto isBefore = [&](const Number &place) {
      return rankOf(out, ir::access(sorted, {ir::clamp(place, ir::extent(sorted, 0))})) < wanted;
    };
    out.loopWhile(rest > 1, [&] {
      const Number half = out.let("step", rest >> 1);
      out.set(first, choose(isBefore(first + half - 1), first + half, first));
      out.set(rest, rest - half);
    });
    out.set(result, (first + isBefore(first).as(position)).as(irScalarOf(index)));
  });
}

} // namespace

void findLowerBounds(AnyStream input, const stream &queries, const stream &indices) {
  const Caller caller(input.site, "lowerBound");
  const stream &sorted = input.handle;
  runOperation("lowerBound", {&sorted, &queries}, {&indices}, [&] {
    const StreamState &keys = stateOf(sorted), &wanted = stateOf(queries),
                      &found = stateOf(indices);
    const Word count = countOf(keys.view);
    if (!keys.storage)
      fail("the sorted keys could not be created");
    requireScalars(keys, "the sorted keys");
    requireSameType(wanted, "the queries", keys, "the sorted keys");
    requireSameShape(found, "the indices", wanted, "the queries");
    requireIndices(found.type, "the indices", count);
    if (count == 0)
      return found.fill(Bytes(found.type.size));
    const Kernel &search =
        searchKernel(storedScalar(keys.type.scalar), found.type.scalar, count > INT_MAX);
    const abi::ElementType &stored = search.parameters[0].type;
    const stream row = asRow(sorted), table = viewAs(row, stored), items = viewAs(queries, stored);
    launchKernel(search, {{&table}, {&items}, {&indices}});
    settleRow(row, sorted, found);
  });
}

} // namespace brook::detail
