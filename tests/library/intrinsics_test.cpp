#include "data.h"
#include "kernels.h"

#include <algorithm>
#include <numeric>

namespace {

constexpr int slots = 8;

/// What the kernels' TALLY makes of zeros.
template <class T, class Convert>
std::vector<T> tallied(const std::vector<int> &places, const std::vector<int> &terms,
                       Convert convert) {
  std::vector<T> table(slots * 3);
  for (size_t i = 0; i < terms.size(); ++i)
    if (places[i] >= 0 && places[i] < slots) {
      T *row = &table[places[i] * 3];
      row[0] += convert(terms[i]);
      row[1] = std::min<T>(row[1], convert(terms[i]));
      row[2] = std::max<T>(row[2], convert(terms[i]));
    }
  return table;
}

template <class Kernel> void checkTally(const Kernel &kernel) {
  std::vector<int> places, terms;
  for (const short2 bits : randomElements<short2>(lengths().back() / 64 * 64)) {
    // Some are out of range, and must be dropped.
    places.push_back((bits.x & 15) - 2);
    terms.push_back(bits.y % 1000);
  }
  const auto ints = brook::stream::create<int>(slots, 3);
  const auto uints = brook::stream::create<uint>(slots, 3);
  const auto floats = brook::stream::create<float>(slots, 3);
  kernel(streamOf(places), streamOf(terms), ints, uints, floats);
  checkHolds(ints, tallied<int>(places, terms, [](int x) { return x; }));
  checkHolds(uints, tallied<uint>(places, terms, [](uint x) { return x; }));
  checkHolds(floats, tallied<float>(places, terms, [](float x) { return x / 2; }));
}

} // namespace

TEST_CASE("philox: the known answers that Random123 publishes") {
  const uint ones = 0xffffffff;
  const uint4 counters[] = {
      {}, {ones, ones, ones, ones}, {0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344}};
  const uint2 keys[] = {{}, {ones, ones}, {0xa4093822, 0x299f31d0}};
  const uint4 answers[] = {{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8},
                           {0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd},
                           {0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1}};
  // Enough to fill a CPU's lanes and leave a rest.
  const auto repeated = []<class T>(const T(&three)[3]) {
    std::vector<T> all(39);
    for (size_t i = 0; i < all.size(); ++i)
      all[i] = three[i % 3];
    return all;
  };
  const auto bits = brook::stream::create<uint4>(39);
  random_bits(streamOf(repeated(counters)), streamOf(repeated(keys)), bits);
  checkHolds(bits, repeated(answers));
}

TEST_CASE("atomics: on scatters") { checkTally(tally); }

TEST_CASE("atomics: on shared arrays") { checkTally(tally_in_groups); }

TEST_CASE("tickets: each atomic addition returns a value that no other did") {
  const size_t count = lengths().back();
  const auto counter = brook::stream::create<int>(1), tickets = brook::stream::create<int>(count);
  const auto realCounter = brook::stream::create<float>(1);
  const auto realTickets = brook::stream::create<float>(count);
  take_tickets(counter, realCounter, tickets, realTickets);
  checkHolds<int>(counter, {static_cast<int>(count)});
  std::vector<int> expected(count), taken = elementsOf<int>(tickets);
  std::vector<float> realTaken = elementsOf<float>(realTickets);
  std::iota(expected.begin(), expected.end(), 0);
  std::ranges::sort(taken);
  std::ranges::sort(realTaken);
  CHECK(taken == expected);
  CHECK(std::ranges::equal(realTaken, expected));
}
