#include "library/total_kernels.h"

#include "library/kernel_writer.h"
#include "library/operation.h"

#include <cmath>

namespace brook::detail {
namespace {

using brcc::lowering::Number;
using Reference = Kernel::Reference;

/// A NaN beats all but an earlier NaN, and of equal numbers the earlier stays.
template <class T>
  requires std::is_arithmetic_v<T>
bool beats(Total total, T later, T earlier) {
  return !(total == Total::Minimum ? later >= earlier : later <= earlier) && !std::isnan(earlier);
}

Number beats(Total total, const Number &later, const Number &earlier) {
  const Number loses = total == Total::Minimum ? later >= earlier : later <= earlier;
  if (!ir::isReal(later.expr.type.scalar))
    return !loses;
  return !loses && !Number(ir::binary(ir::Op::NotEqual, earlier, earlier));
}

template <class T> T folded(Total total, T earlier, T later) {
  if (total != Total::Sum)
    return beats(total, later, earlier) ? later : earlier;
  if constexpr (std::is_integral_v<T>)
    return static_cast<T>(static_cast<Word>(earlier) + static_cast<Word>(later));
  else
    return earlier + later;
}

ir::Expr folded(Total total, const ir::Expr &earlier, const ir::Expr &later) {
  const ir::Scalar scalar = earlier.type.scalar;
  if (total != Total::Sum && ir::isReal(scalar))
    return ir::select(beats(total, later, earlier), later, earlier);
  const Number a = promoted(earlier), b = promoted(later);
  return ir::convert(total == Total::Sum
                         ? (a + b).expr
                         : ir::apply(total == Total::Minimum ? "$min" : "$max", {a, b}),
                     scalar);
}

/// `choose` takes the width as a constant.
template <class Choose> Reference withWidth(unsigned width, Choose choose) {
  const Reference all[] = {
    choose.template operator()<1>(),
    choose.template operator()<2>(),
    choose.template operator()<3>(),
    choose.template operator()<4>()
  };
  return all[width - 1];
}

template <Total total> Reference foldOnHost(abi::Scalar scalar, unsigned width) {
  return withScalarType(scalar, [&]<class T>(T) {
    return withWidth(width, []<unsigned Width>() -> Reference {
      return [](void *const *slots) {
        auto &result = slotAs<T[Width]>(slots[1]);
        for (unsigned i = 0; i < Width; ++i)
          result[i] = folded(total, result[i], slotAs<T[Width]>(slots[0])[i]);
      };
    });
  });
}

template <class From, class To, unsigned Width> void widenOnHost(void *const *slots) {
  for (unsigned i = 0; i < Width; ++i) {
    // NOLINTNEXTLINE(bugprone-signed-char-misuse): these are numbers.
    auto value = static_cast<To>(slotAs<From[Width]>(slots[0])[i]);
    if constexpr (std::is_integral_v<From> && std::is_floating_point_v<To>)
      value /= std::numeric_limits<From>::max();
    slotAs<To[Width]>(slots[1])[i] = value;
  }
}

template <class T> struct EntryOf {
  using Value = decltype(+T());
  using Index = std::conditional_t<sizeof(Value) == 4, uint32_t, uint64_t>;

  Value value;
  Index index;
};

ir::Type entryType(KernelWriter &writer, abi::Scalar scalar) {
  const ir::Scalar value = std::max(irScalarOf(scalar), ir::Scalar::Int);
  ir::Record &record = writer.arena.records.emplace_back(ir::Record{.name = "Entry"});
  record.add("value", value);
  record.add("index", ir::integerOfSize(ir::sizeOf(value), false));
  return ir::Type(record);
}

template <class T> void numberOnHost(void *const *slots) {
  const auto &block = slotAs<unsigned[4]>(slots[2]), &position = slotAs<unsigned[4]>(slots[3]);
  unsigned index = 0;
  for (unsigned axis = 4; axis-- > 0;)
    index = index * block[axis] + position[axis] % block[axis];
  slotAs<EntryOf<T>>(slots[1]) = {slotAs<T>(slots[0]), index};
}

} // namespace

const Kernel &foldKernel(Total total, abi::Scalar scalar, unsigned width) {
  const Reference reference = total == Total::Sum       ? foldOnHost<Total::Sum>(scalar, width)
                              : total == Total::Minimum ? foldOnHost<Total::Minimum>(scalar, width)
                                                        : foldOnHost<Total::Maximum>(scalar, width);
  return libraryKernel({nameOf(total), scalar, scalar, width}, reference, [&](KernelWriter &out) {
    const ir::Type type(irScalarOf(scalar), width);
    const ir::Expr x = out.add("x", type, Role::Input),
                   result = out.add("result", type, Role::Reduce);
    for (unsigned i = 0; i < width; ++i)
      out.set(ir::component(result, i),
              folded(total, ir::component(result, i), ir::component(x, i)));
  });
}

bool widensTo(abi::Scalar from, abi::Scalar to) {
  if (std::max(from, to) == abi::Scalar::Struct)
    return false;
  const ir::Scalar narrow = irScalarOf(from), wide = irScalarOf(to);
  if (ir::isFixed(narrow))
    return wide == ir::Scalar::Float;
  return !ir::isFixed(wide) && ir::isReal(narrow) == ir::isReal(wide) &&
         ir::sizeOf(narrow) < ir::sizeOf(wide);
}

const Kernel &wideningKernel(abi::Scalar from, abi::Scalar to, unsigned width) {
  const Reference reference = withScalarType(from, [&]<class From>(From) {
    return withScalarType(to, [&]<class To>(To) -> Reference {
      if constexpr (sizeof(From) < sizeof(To))
        return withWidth(
            width, []<unsigned Width>() -> Reference { return widenOnHost<From, To, Width>; });
      return nullptr;
    });
  });
  return libraryKernel({"sum_terms", from, to, width}, reference, [&](KernelWriter &out) {
    const ir::Expr x = out.add("x", {irScalarOf(from), width}, Role::Input);
    ir::Expr term = ir::convert(x, irScalarOf(to));
    if (ir::isFixed(x.type.scalar)) {
      const double one = static_cast<double>(ir::highestOf(irScalarOf(storedScalar(from))));
      term = ir::binary(ir::Op::Divide, term, ir::number(term.type, one));
    }
    out.set(out.add("term", term.type, Role::Output), term);
  });
}

const Kernel &packedSumKernel(abi::Scalar from, abi::Scalar to) {
  const Reference reference = withScalarType(from, [&]<class From>(From) {
    return withScalarType(to, []<class To>(To) -> Reference {
      return [](void *const *slots) {
        long total = 0;
        for (const From term : slotAs<From[packedBytes / sizeof(From)]>(slots[0]))
          total += static_cast<long>(term);
        slotAs<To>(slots[1]) = static_cast<To>(total);
      };
    });
  });
  return libraryKernel({"sum_words", from, to}, reference, [&](KernelWriter &out) {
    const ir::Expr words = out.add("words", {ir::Scalar::UInt, packedBytes / 4}, Role::Input);
    Number total = 0;
    for (const Number word : ir::scalarsIn(words))
      for (unsigned bit = 0; bit < 32; bit += 8 * ir::sizeOf(irScalarOf(from)))
        total = total + promoted((word >> bit).as(irScalarOf(from)));
    out.set(out.add("term", irScalarOf(to), Role::Output), total.as(irScalarOf(to)));
  });
}

const Kernel &numberingKernel(abi::Scalar scalar, bool inRows) {
  const Reference reference =
      withScalarType(scalar, []<class T>(T) -> Reference { return numberOnHost<T>; });
  const char *name = inRows ? "argmax_in_rows" : "argmax_in_blocks";
  return libraryKernel({name, scalar, scalar}, reference, [&](KernelWriter &out) {
    const ir::Expr x = out.add("x", irScalarOf(scalar), Role::Input),
                   entry = out.add("entry", entryType(out, scalar), Role::Output),
                   block = out.add("block", {ir::Scalar::UInt, 4}, Role::Constant),
                   instance = out.add("instance", {ir::Scalar::Int, 4}, Role::Instance);
    const auto position = [&](unsigned axis) -> Number {
      return ir::convert(ir::component(instance, axis), ir::Scalar::UInt);
    };
    Number index = inRows ? position(0) : 0;
    for (unsigned axis = 4; !inRows && axis-- > 0;)
      index = index * ir::component(block, axis) + position(axis) % ir::component(block, axis);
    out.set(ir::field(entry, 0), promoted(x));
    out.set(ir::field(entry, 1), index.as(ir::field(entry, 1).type.scalar));
  });
}

const Kernel &largestEntryKernel(abi::Scalar scalar) {
  const Reference reference = withScalarType(scalar, []<class T>(T) -> Reference {
    return [](void *const *slots) {
      auto &x = slotAs<EntryOf<T>>(slots[0]), &result = slotAs<EntryOf<T>>(slots[1]);
      if (beats(Total::Maximum, x.value, result.value))
        result = x;
    };
  });
  return libraryKernel({"argmax", scalar, scalar}, reference, [&](KernelWriter &out) {
    const ir::Type type = entryType(out, scalar);
    const ir::Expr x = out.add("x", type, Role::Input),
                   result = out.add("result", type, Role::Reduce);
    const Number wins =
        out.let("wins", beats(Total::Maximum, ir::field(x, 0), ir::field(result, 0)));
    for (unsigned i = 0; i < 2; ++i)
      out.set(ir::field(result, i), ir::select(wins, ir::field(x, i), ir::field(result, i)));
  });
}

const Kernel &entryIndexKernel(abi::Scalar scalar, abi::Scalar index) {
  const Reference reference = withScalarType(scalar, [&]<class T>(T) {
    return withScalarType(index, []<class Index>(Index) -> Reference {
      return [](void *const *slots) {
        slotAs<Index>(slots[1]) = static_cast<Index>(slotAs<EntryOf<T>>(slots[0]).index);
      };
    });
  });
  return libraryKernel({"argmax_index", scalar, index}, reference, [&](KernelWriter &out) {
    const ir::Expr entry = out.add("entry", entryType(out, scalar), Role::Input);
    out.set(out.add("index", irScalarOf(index), Role::Output),
            ir::convert(ir::field(entry, 1), irScalarOf(index)));
  });
}

} // namespace brook::detail
