// The entry points for libFuzzer. `run` builds and starts it.
#include "tests/fuzz/Mutator.h"
#include "tests/fuzz/Trial.h"

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <vector>

namespace {

struct Tally {
  ~Tally() { std::fprintf(stderr, "%zu accepted, %zu checked by Clang\n", accepted, validated); }
  size_t accepted = 0, validated = 0;
} tally;

/// Coverage favours broken programs, so the valid ones are bred apart.
std::vector<std::string> valid;

std::string_view textOf(const uint8_t *data, size_t size) {
  return {reinterpret_cast<const char *>(data), size};
}

size_t store(const std::string &text, uint8_t *data, size_t capacity) {
  return text.copy(reinterpret_cast<char *>(data), capacity);
}

} // namespace

extern "C" {

[[gnu::weak]] size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  brcc::fuzz::Outcome outcome = brcc::fuzz::attempt(textOf(data, size));
  tally.accepted += outcome.accepted;
  tally.validated += outcome.validated;
  if (outcome.validated)
    valid.emplace_back(textOf(data, size));
  if (!outcome.fault.empty()) {
    std::fputs(outcome.fault.c_str(), stderr);
    std::abort();
  }
  return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed) {
  if (seed % 4 == 1 && !valid.empty())
    return store(brcc::fuzz::mutate(valid[seed / 4 % valid.size()],
                                    valid[seed / 1024 % valid.size()], seed, 1),
                 data, capacity);
  if (seed % 4 == 0)
    return LLVMFuzzerMutate(data, size, capacity);
  return store(brcc::fuzz::mutate(textOf(data, size), textOf(data, size), seed), data, capacity);
}

size_t LLVMFuzzerCustomCrossOver(const uint8_t *first, size_t firstSize, const uint8_t *second,
                                 size_t secondSize, uint8_t *data, size_t capacity, unsigned seed) {
  return store(brcc::fuzz::mutate(textOf(first, firstSize), textOf(second, secondSize), seed), data,
               capacity);
}
}
