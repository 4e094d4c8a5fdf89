// sum, minimum, maximum and argmax. Each is a reduction, perhaps after a map that fuses with it.
#include "launch/domain.h"
#include "library/kernel_writer.h"
#include "library/operation.h"
#include "library/total_kernels.h"
#include "reference/folder.h"

#include <algorithm>
#include <bit>
#include <climits>

namespace brook::detail {
namespace {

const abi::ElementType &outputType(const Kernel &kernel) { return kernel.parameters[1].type; }

/// The most elements that one map may take. Its results need room, unless it is fused.
Word longestPiece(const Backend &backend, unsigned resultSize) {
  constexpr Word unfusedBytes = 256 << 20;
  const Word shortest = std::bit_floor(unfusedBytes / resultSize);
  for (Word piece = Word{1} << 31; backend.fusionTarget() && piece > shortest; piece /= 2)
    if (piece * resultSize <= backend.largestBuffer())
      return piece;
  return shortest;
}

/// One call of one of these functions.
class Totalling {
public:
  Totalling(const stream &input, const Destination &result)
      : input_(input), source_(stateOf(input)), result_(result),
        target_(result.handle ? &stateOf(*result.handle) : nullptr),
        type_(target_ ? target_->type : *result.type) {
    if (!source_.storage || (target_ && !target_->storage))
      fail(source_.storage ? "the result" : "the input", " could not be created");
    if (source_.type.scalar == abi::Scalar::Struct)
      fail("the input (", source_.describe(),
           ") must hold numbers or vectors; for a struct, write a reduce kernel");
  }

  void fold(Total total) const {
    const abi::ElementType &from = source_.type;
    const bool isSum = total == Total::Sum;
    const bool widens = isSum && from.width == type_.width && widensTo(from.scalar, type_.scalar);
    const bool isFixed = ir::isFixed(irScalarOf(from.scalar));
    if (!widens && (!sameType(from, type_) || (isSum && isFixed)))
      fail("the result has type ", formatType(type_), ", but the input (", source_.describe(),
           ") needs ",
           !isSum    ? "its own"
           : isFixed ? "floats, as many as it has components"
                     : "its own, or a wider one of the same kind");
    if (isSum && countOf(source_.view) == 0)
      return giveZeros();
    const Kernel &reduction = foldKernel(total, storedScalar(type_.scalar), type_.width);
    const bool isWhole = countOf(blocksFor(reduction)) == 1;
    const abi::ElementType &stored = outputType(reduction);
    const stream result = target_ ? viewAs(*result_.handle, stored) : stream();
    const abi::Argument argument{target_ ? &result : nullptr, result_.variable};
    if (!widens) {
      const stream input = viewAs(input_, stored);
      return launchKernel(reduction, {{&input}, argument});
    }
    const Kernel &map = wideningKernel(from.scalar, type_.scalar, from.width);
    if (isWhole && countOf(source_.view) > longestPiece(backend(), stored.size)) {
      // Each piece is a subtree of the whole, so their totals fold as the rest of that tree.
      const Bytes bytes = foldPieces(map, reduction);
      if (bytes.empty())
        return;
      const stream totals = temporary(stored, rowOf(bytes.size() / stored.size));
      stateOf(totals).upload(bytes.data());
      launchKernel(reduction, {{&totals}, argument});
    } else if (isWhole && gainsByPacking()) {
      const stream totals = sumPacked(map, reduction);
      launchKernel(reduction, {{&totals}, argument});
    } else if (target_) {
      mapAndFold(input_, map, reduction, result);
    } else if (const Bytes bytes = foldToHost(input_, map, reduction); !bytes.empty()) {
      std::memcpy(result_.variable, bytes.data(), bytes.size());
    }
  }

  void findLargest() const {
    requireScalars(source_, "the elements");
    const abi::Scalar scalar = storedScalar(source_.type.scalar);
    const Kernel &reduction = largestEntryKernel(scalar);
    const Shape blocks = blocksFor(reduction), block = blockOf(source_.shape(), blocks);
    requireIndices(type_, "the result", countOf(block) - 1);
    const bool isWhole = countOf(blocks) == 1;
    const Kernel &map = numberingKernel(scalar, isWhole || block == rowOf(source_.shape()[0]));
    const abi::ElementType &entry = outputType(map);
    if (isWhole && (!target_ || countOf(block) > longestPiece(backend(), entry.size)))
      return giveIndex(foldPieces(map, reduction), reduction);
    if (countOf(block) > UINT_MAX)
      fail("each block of the input (", source_.describe(), ") has more than ", UINT_MAX,
           " elements");
    const stream input = isWhole ? asRow(input_) : input_;
    const stream best = temporary(entry, target_->shape(), target_->rank);
    mapAndFold(viewAs(input, map.parameters[0].type), map, reduction, best, blocks);
    launchKernel(entryIndexKernel(scalar, type_.scalar), {{&best}, {result_.handle}});
    settleRow(input, input_, *target_);
  }

private:
  Backend &backend() const { return (target_ ? *target_ : source_).storage->backend(); }

  static Shape blockOf(Shape shape, const Shape &blocks) {
    for (unsigned axis = 0; axis < 4; ++axis)
      shape[axis] /= blocks[axis];
    return shape;
  }

  /// Throws if the input is empty, or if the result's shape does not divide it.
  Shape blocksFor(const Kernel &reduction) const {
    const abi::Argument arguments[] = {{&input_}, {result_.handle, result_.variable}};
    const Call call(reduction, arguments);
    return reductionBlocks(call, reductionDomain(call).shape, 1);
  }

  /// Its errors pass on to the result, or else are the input's.
  stream temporary(const abi::ElementType &type, const Shape &shape, unsigned rank = 1) const {
    return makeHandle({type, rank, denseView(shape),
                       std::make_shared<Storage>(backend(), shape, type.size),
                       target_ ? std::make_shared<ErrorState>() : source_.errors});
  }

  void giveZeros() const {
    if (target_)
      target_->fill(Bytes(type_.size));
    else
      std::memset(result_.variable, 0, type_.size);
  }

  /// The mapped stream has died when this returns, so the two calls can be fused.
  void mapAndFold(const stream &input, const Kernel &map, const Kernel &reduction,
                  const stream &result, const Shape &blocks = oneElement) const {
    const StreamState &state = stateOf(input);
    const Shape extents = blockOf(state.shape(), blocks);
    std::array<unsigned, 4> block{};
    std::ranges::copy(extents, block.begin());
    const stream mapped = temporary(outputType(map), state.shape(), state.rank);
    launchKernel(map, {{&input}, {&mapped}, {nullptr, block.data()}});
    launchKernel(reduction, {{&mapped}, {&result}});
  }

  /// Small integers widen faster a few at a time, and may be added in any order.
  bool gainsByPacking() const {
    constexpr Word fewestElements = 1 << 22;
    return source_.type.scalar <= abi::Scalar::UShort && source_.type.width == 1 &&
           countOf(source_.view) >= fewestElements;
  }

  /// The sum of the input's whole words, and then each element that is left over.
  stream sumPacked(const Kernel &widening, const Kernel &reduction) const {
    const Kernel &map = packedSumKernel(source_.type.scalar, type_.scalar);
    const Word count = countOf(source_.view), perWord = packedBytes / source_.type.size;
    const stream row = asRow(input_);
    const Region whole{stateOf(row).contents().buffer, denseView(rowOf(count / perWord)),
                       packedBytes};
    const stream words = makeHandle(
        {map.parameters[0].type, 1, whole.view, std::make_shared<Storage>(whole), source_.errors});
    stream total = temporary(outputType(map), oneElement);
    mapAndFold(words, map, reduction, total);
    // The queue does not know that the words are the input's.
    stateOf(total).settle(FlushCause::HostAccess);
    const Word rest = count % perWord;
    if (rest == 0 || stateOf(total).hasPendingError())
      return total;
    stream terms = temporary(outputType(map), rowOf(rest + 1));
    terms.domain(0, 1).assign(total);
    const stream tail = row.domain(count - rest, count), widened = terms.domain(1, rest + 1);
    launchKernel(widening, {{&tail}, {&widened}});
    settleRow(row, input_, stateOf(terms));
    return terms;
  }

  /// Empty if the calls left an error in the input.
  Bytes foldToHost(const stream &input, const Kernel &map, const Kernel &reduction) const {
    const stream total = temporary(outputType(map), oneElement);
    mapAndFold(viewAs(input, map.parameters[0].type), map, reduction, total);
    const StreamState &state = stateOf(total);
    Bytes bytes = downloaded(state.contents());
    if (!state.hasPendingError())
      return bytes;
    for (const auto &failure : state.errors->pendingFailures())
      (target_ ? *target_ : source_).raise(BR_ERROR_KERNEL, failure);
    return {};
  }

  /// The total of each piece, or none after an error.
  Bytes foldPieces(const Kernel &map, const Kernel &reduction) const {
    const stream row = asRow(input_);
    const Word count = countOf(source_.view), piece = longestPiece(backend(), outputType(map).size);
    if (count <= piece)
      return foldToHost(row, map, reduction);
    Bytes totals;
    for (Word start = 0; start < count; start += piece) {
      const Bytes total =
          foldToHost(asRow(row.domain(start, std::min(start + piece, count))), map, reduction);
      if (total.empty())
        return {};
      totals.insert(totals.end(), total.begin(), total.end());
    }
    return totals;
  }

  /// From the best entry of each piece.
  void giveIndex(const Bytes &entries, const Kernel &reduction) const {
    static_assert(std::endian::native == std::endian::little, "a narrow index is a word's start");
    if (entries.empty())
      return;
    const size_t size = outputType(reduction).size;
    Folder fold(reduction, std::vector<void *>(2));
    Bytes best(entries.data(), entries.data() + size);
    Word winner = 0, index = 0;
    for (Word piece = 1; piece < entries.size() / size; ++piece) {
      const Bytes before = best;
      fold(best.data(), &entries[piece * size]);
      winner = best == before ? winner : piece;
    }
    std::memcpy(&index, &best[size / 2], size / 2);
    index += winner * longestPiece(backend(), size);
    if (target_)
      target_->upload(&index);
    else
      std::memcpy(result_.variable, &index, type_.size);
  }

  const stream &input_;
  const StreamState &source_;
  const Destination &result_;
  /// Null for a host variable.
  const StreamState *target_;
  const abi::ElementType &type_;
};

/// As with a reduction, an error goes to the input if the result is no stream.
template <class Action>
void runTotal(const char *name, AnyStream input, const Destination &result, Action action) {
  const Caller caller(input.site, name);
  runOperation(name, {&input.handle}, {result.handle ? result.handle : &input.handle}, action);
}

} // namespace

void computeTotal(Total total, AnyStream input, const Destination &result) {
  runTotal(nameOf(total), input, result, [&] { Totalling(input.handle, result).fold(total); });
}

double totalAsDouble(Total total, AnyStream input) {
  std::array<std::byte, sizeof(Word)> bytes{};
  abi::ElementType type = stateOf(input.handle).type;
  if (total == Total::Sum)
    type.scalar = sumScalarOf(type.scalar);
  const Component result{type.scalar, 0};
  type.size = result.size();
  const Destination destination(type, bytes.data());
  runTotal(nameOf(total), input, destination, [&] {
    const auto advice = [&] { return text("; write brook::", nameOf(total), "<TYPE>(stream)"); };
    if (type.width > 1)
      fail("the input (", stateOf(input.handle).describe(), ") holds vectors", advice());
    Totalling(input.handle, destination).fold(total);
    withScalarType(type.scalar, [&]<class T>(T) {
      const auto exact = static_cast<long double>(load<T>(bytes.data()));
      if (std::is_integral_v<T> && exact != static_cast<double>(exact))
        fail("the result, ", result.format(bytes.data()), ", does not fit in a double", advice());
    });
  });
  return result.number(bytes.data());
}

void findLargest(AnyStream input, const Destination &result) {
  runTotal("argmax", input, result, [&] { Totalling(input.handle, result).findLargest(); });
}

} // namespace brook::detail
