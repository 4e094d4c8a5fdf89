// Usage: fuzz_npy RUNS
// Damages .npy files. The reader must refuse each with a message, or else give a stream that holds
// no more numbers than the file does.
#include "npy/streams.h"

#include <brook/Npy.h>

#include <cstdio>
#include <random>
#include <sys/mman.h>

namespace {

using namespace brook::detail;

struct Part {
  bool isSet;
  short2 pair;
};

struct Sample {
  double mass;
  Part parts[2];
};

const brook::abi::KnownStruct sample(static_cast<Sample *>(nullptr), "Sample",
                                     "[('mass', '<f8'), ('parts', [('set', '|b1'), ('', '|V1'), "
                                     "('pair', '<i2', (2,))], (2,)), ('', '|V4')]");

struct Seed {
  const brook::abi::ElementType &type;
  /// The bytes of one element's numbers.
  unsigned payload;
  const char *descr;
  const char *shape;
};

const Seed seeds[] = {
    {ElementOf<float>::type, 4, "'<f4'", "(5, 7)"},
    {ElementOf<long>::type, 8, "'>i8'", "(2, 1, 3, 2)"},
    {ElementOf<uchar>::type, 1, "'|u1'", "()"},
    {ElementOf<short3>::type, 6, "'>i2'", "(4, 2, 3)"},
    {ElementOf<Sample>::type, 18, sample.descr, "(3, 2)"},
    {ElementOf<Sample>::type, 18,
     R"([('', '|V3'), ((u"\xe9\u20ac\U0001f600\n", 'parts'), ([('pair', '>i2', (2L,)), )"
     R"(('set', '|b1')], (2,))), (('é', 'm\x61ss'), '>f8')])",
     "(2, 2)"}};

constexpr std::string_view pieces[] = {"(",
                                       ")",
                                       "[",
                                       "]",
                                       "{",
                                       "}",
                                       ",",
                                       ":",
                                       "'",
                                       "\\",
                                       "-",
                                       "0",
                                       "1",
                                       "9",
                                       "0, ",
                                       "1, ",
                                       "(0,)",
                                       "()",
                                       "[]",
                                       "'|O'",
                                       "'|V0'",
                                       "('', '|V9'), ",
                                       "4294967296",
                                       "9007199254740993, ",
                                       "18446744073709551615"};

void damage(std::string &bytes, size_t within, std::mt19937 &random) {
  const size_t at = random() % std::min(within, bytes.size()), length = 1 + random() % 12;
  const size_t digit = bytes.find_first_of("0123456789", at);
  switch (random() % 8) {
  case 0: bytes.erase(at, length).push_back(' '); break;
  case 1: bytes.insert(at, bytes.substr(random() % bytes.size(), length)); break;
  case 2: bytes.resize(at + 1); break;
  case 3: bytes[at] = static_cast<char>(random()); break;
  case 4:
  case 5:
    bytes.insert(std::min(digit, random() % 2 ? at : bytes.size()),
                 pieces[random() % std::size(pieces)]);
    break;
  default: bytes[digit == bytes.npos ? at : digit] = static_cast<char>('0' + random() % 10);
  }
}

/// Most keep the right length before their header, so that the parser is reached.
std::string damagedFile(const Seed &seed, std::mt19937 &random) {
  std::string dictionary =
      text("{'descr': ", seed.descr, ", 'fortran_order': ", random() % 2 ? "True" : "False",
           ", 'shape': ", seed.shape, ", }\n");
  for (unsigned faults = random() % 4; faults > 0; --faults)
    damage(dictionary, dictionary.size(), random);
  const char version = static_cast<char>(1 + random() % 3);
  const size_t length = dictionary.size();
  std::string file =
      text("\x93NUMPY", version, '\0',
           std::string_view(reinterpret_cast<const char *>(&length), version == 1 ? 2 : 4),
           dictionary, std::string(random() % 1000, '\2'));
  if (random() % 8 == 0)
    damage(file, 16, random);
  return file;
}

} // namespace

int main(int argc, char **argv) {
  if (argc != 2)
    return std::fputs("usage: fuzz_npy RUNS\n", stderr), 2;
  setenv("BRT_RUNTIME", "cpu", 1);
  const int runs = std::stoi(argv[1]);
  int accepted = 0, failed = 0;
  for (int run = 0; run < runs; ++run) {
    std::mt19937 random(run);
    const Seed &seed = seeds[run % std::size(seeds)];
    const std::string bytes = damagedFile(seed, random);
    const File file(memfd_create("damaged.npy", 0));
    file.write(bytes.data(), bytes.size());
    try {
      const brook::stream loaded =
          npy::readStream(seed.type, text("/proc/self/fd/", file.descriptor()));
      if (loaded.size() * seed.payload > bytes.size())
        throw std::logic_error("the stream holds more than the file");
      ++accepted;
    } catch (const Error &) {
      continue;
    } catch (const std::exception &error) {
      ++failed;
      std::printf("run %d: %s\n", run, error.what());
    }
  }
  std::printf("%d runs, %d accepted\n", runs, accepted);
  return failed == 0 && accepted > 0 && accepted < runs / 2 ? 0 : 1;
}
