// The contract between generated code and the runtime. Programs do not use this header.
//
// It includes nothing, so that no library macro can collide with a name in a user's kernel.
// Extents, positions and strides run x, y, z, w, where x is the fastest dimension.
#ifndef BROOK_ABI_H
#define BROOK_ABI_H

namespace brook {
class stream;
}

namespace brook::abi {

using Word = unsigned long long;

enum class Scalar : unsigned char {
  Char,
  UChar,
  Short,
  UShort,
  Int,
  UInt,
  Long,
  ULong,
  Float,
  Double,
  Fixed,
  ShortFixed,
  Struct
};

/// `count` adjacent scalars, `offset` bytes into an element.
struct Run {
  Scalar scalar;
  unsigned offset;
  unsigned count;
};

struct Runs {
  const Run *first;
  unsigned count;

  const Run *begin() const { return first; }
  const Run *end() const { return first + count; }
};

struct ElementType {
  const char *name;
  Scalar scalar;
  unsigned width;
  unsigned size;
  /// Every scalar of a parameter's type. Empty for a struct that only C++ has seen.
  Runs runs;
};

/// A file's kernels, as ir/module/Module.h describes them.
struct Module {
  const char *bytes;
  Word size;
  /// The .br file, for messages.
  const char *source;
  /// Null until the runtime has read the bytes.
  void *loaded;
};

/// What the reference back end passes for a gather or scatter. All sizes count elements.
struct Array {
  void *data; ///< the start of the buffer
  /// Where the first element lies, and one past the last.
  Word offset, end;
  Word extent[4];
  /// Of y, z and w.
  Word stride[3];
};

struct Kernel {
  Module *module;
  /// Its place among the module's kernels.
  unsigned number;
  /// Runs one element on the reference back end. Slot i points to parameter i: its value, its
  /// element (for a vout, a zeroed one), its Array or its shared array. Inputs are read before any
  /// output is written. In a reduction it folds the input's element into the result's.
  void (*reference)(void *const *slots);
  /// The same for each of its parts, if it has any.
  void (*const *parts)(void *const *slots) = nullptr;
};

/// A stream, or else a constant, a host array or a reduction's host variable.
struct Argument {
  const stream *handle;
  const void *data;
};

/// Runs a kernel or a reduction on one Argument for each parameter that the caller passes.
/// Its tag keeps an object file that was made for other structs than these from linking.
[[gnu::abi_tag("modules")]] void launch(const Kernel &descriptor, const Argument *arguments);

// The reference back end's code calls these while the runtime runs it.

/// Does nothing unless checking is on or the site is an Assert.
void report(unsigned site, Word first = 0, Word second = 0, Word third = 0);
void print(unsigned site, const Word *values);
/// Marks an element of a scatter's buffer as written by the current element of the launch. Returns
/// one more than the other element that wrote it before, or 0. Always 0 unless checking is on.
Word claim(const Array &scatter, Word element);
/// Runs the group's other elements up to their own call.
void barrier();
/// The turns that a loop may take; all ones unless checking is on. Reporting an endless loop zeroes
/// the first. The second is for loops that hold a syncGroup().
extern __thread Word turnLimit;
extern __thread Word groupTurnLimit;

} // namespace brook::abi

#endif
