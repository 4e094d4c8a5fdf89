// The host side of every random program: fills memory from a seed, and prints it bit for bit.
// A layout has a letter for each scalar (b, h, i, l by size; f, d) and a dot for a byte of padding.
#include <brook/brook.h>

#include <algorithm>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <vector>

/// Sums of whole floats are exact, and none is a NaN or a negative zero.
enum Floats { AnyFloats, FiniteFloats, WholeFloats };

inline int bytesOf(char letter) {
  return strchr("ld", letter) ? 8 : strchr("if", letter) ? 4 : letter == 'h' ? 2 : 1;
}

inline unsigned long nextBits(unsigned long &state) {
  state = state * 6364136223846793005UL + 1442695040888963407UL;
  return state ^ (state >> 32);
}

inline double nextReal(unsigned long &state, Floats floats) {
  const double special[] = {
      0.0,     -0.0, __builtin_inf(), -__builtin_inf(), __builtin_nan(""), 1e-40,
      -5e-310, 3e38, 2147483648.0,    -2147483904.0,    4294967296.0,      1e19,
      -0.5,    2.5};
  const unsigned long kind = nextBits(state) % 16, bits = nextBits(state);
  if (floats == WholeFloats)
    return static_cast<int>(bits % 61) - 30;
  if (floats == FiniteFloats)
    return static_cast<long>(bits) * 0x1p-59;
  if (kind == 0)
    return special[bits % (sizeof special / sizeof *special)];
  if (kind < 3)
    return ldexp(static_cast<long>(bits) * 0x1p-63, static_cast<int>(nextBits(state) % 290) - 155);
  return kind < 7 ? (static_cast<int>(bits % 65) - 24) / 4.0 : static_cast<long>(bits) * 0x1p-59;
}

inline unsigned long nextInteger(unsigned long &state, int bytes) {
  const unsigned long kind = nextBits(state) % 8, bits = nextBits(state);
  if (kind == 0)
    return (1UL << (8 * bytes - 1)) - bits % 2;
  return kind < 3 ? bits : bits % 24 - 6;
}

inline void fill(void *memory, size_t size, const char *layout, unsigned long seed, Floats floats) {
  for (char *at = static_cast<char *>(memory), *end = at + size; at < end;)
    for (const char *letter = layout; *letter; at += bytesOf(*letter++)) {
      if (*letter == 'f') {
        const float value = static_cast<float>(nextReal(seed, floats));
        memcpy(at, &value, sizeof value);
      } else if (*letter == 'd') {
        const double value = nextReal(seed, floats);
        memcpy(at, &value, sizeof value);
      } else {
        const unsigned long value = nextInteger(seed, bytesOf(*letter));
        memcpy(at, &value, bytesOf(*letter));
      }
    }
}

/// A line for each element. Every NaN prints alike.
inline void show(const char *name, const void *memory, size_t size, const char *layout) {
  const char *at = static_cast<const char *>(memory), *end = at + size;
  for (int element = 0; at < end; element++) {
    printf("%s[%d] =", name, element);
    for (const char *letter = layout; *letter; at += bytesOf(*letter++)) {
      unsigned long bits = 0;
      memcpy(&bits, at, bytesOf(*letter));
      if ((*letter == 'f' && (bits & 0x7fffffff) > 0x7f800000) ||
          (*letter == 'd' && bits << 1 > 0x7ffUL << 53))
        printf(" nan");
      else if (*letter != '.')
        printf(" %0*lx", 2 * bytesOf(*letter), bits);
    }
    printf("\n");
  }
}

inline void fill(const brook::stream &stream, const char *layout, unsigned long seed,
                 Floats floats) {
  const size_t size = stream.size() * stream.elementType().size;
  void *memory = malloc(size);
  fill(memory, size, layout, seed, floats);
  stream.read(memory);
  free(memory);
}

inline void show(const char *name, const brook::stream &stream, const char *layout) {
  const size_t size = stream.size() * stream.elementType().size;
  void *memory = malloc(size);
  stream.write(memory);
  show(name, memory, size, layout);
  free(memory);
}

/// Pairs of a start and an end among `count` places. Most ranges are short or empty, and a few
/// long.
inline void fillRanges(const brook::stream &stream, int count, unsigned long seed) {
  std::vector<int2> ranges(stream.size());
  for (int2 &range : ranges) {
    const bool isLong = nextBits(seed) % 24 == 0;
    const int length = static_cast<int>(nextBits(seed) % (isLong ? count : 4));
    range.y = isLong || nextBits(seed) % 2 ? count : static_cast<int>(nextBits(seed) % count);
    range.x = std::max(range.y - length, 0);
  }
  stream.read(ranges.data());
}

/// Indices among `count` places, with a few just outside.
inline void fillIndices(const brook::stream &stream, int count, unsigned long seed) {
  std::vector<int> indices(stream.size());
  for (int &index : indices)
    index = static_cast<int>(nextBits(seed) % (count + 4)) - 2;
  stream.read(indices.data());
}

/// The starts of rows among `count` places. Some rows are empty, and a few long.
inline void fillOffsets(const brook::stream &stream, int count, unsigned long seed) {
  std::vector<int> starts(stream.size());
  const int usual = count / static_cast<int>(starts.size()) + 1;
  for (size_t i = 1; i < starts.size(); i++) {
    const int most = nextBits(seed) % 24 == 0 ? 24 * usual : usual + 1;
    starts[i] = std::min(starts[i - 1] + static_cast<int>(nextBits(seed) % most), count);
  }
  stream.read(starts.data());
}

/// For ints whose order depends on a race.
inline void showSorted(const char *name, const brook::stream &stream) {
  std::vector<int> values(stream.size());
  stream.write(values.data());
  std::sort(values.begin(), values.end());
  show(name, values.data(), values.size() * sizeof(int), "i");
}

/// The program's argument, if any, is the first test to run, so that a run can resume after a
/// crash.
inline void runTest(int number, void (*test)(), int argc, char **argv) {
  if (argc > 1 && number < atoi(argv[1]))
    return;
  printf("begin %d\n", number);
  fflush(stdout);
  test();
  printf("end\n");
  fflush(stdout);
}
