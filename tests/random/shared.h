// What programs of random plain functions add to host.h.
#pragma once

#include <brook/Intrinsics.h>

#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>
#include <utility>

/// From 0 to below 64, which converts to any type.
template <class T> constexpr T tame(T x) {
  if constexpr (std::is_floating_point_v<T>)
    return x >= 0 && x < 64 ? x : x < 0 && x > -64 ? -x : 7;
  else
    return static_cast<T>(x & 63);
}

/// Folds a value and its type into a hash. Of a real below 1e9 it takes 84 bits after the point.
template <class T> void note(ulong &hash, T x) {
  hash = hash * 1000003 + sizeof(T) * 4 + std::is_signed_v<T> + 2 * std::is_same_v<T, bool>;
  if constexpr (std::is_floating_point_v<T>) {
    const double scaled = (x > -1e9 && x < 1e9 ? x : (x > 0) + 2 * (x < 0)) * 0x1p32;
    const long whole = static_cast<long>(scaled);
    hash += whole + static_cast<ulong>(static_cast<long>((scaled - whole) * 0x1p52)) * 31 + 64;
  } else {
    hash += x;
  }
  hash ^= hash >> 29;
}

struct Inputs {
  bool bools[2];
  char chars[2];
  uchar uchars[2];
  short shorts[2];
  ushort ushorts[2];
  int ints[2];
  unsigned unsigneds[2];
  long longs[2];
  ulong ulongs[2];
  float floats[2];
  double doubles[2];
};

constexpr int inputCount = 256;

template <class T> T nextValue(unsigned long &state) {
  if constexpr (std::is_floating_point_v<T>)
    return static_cast<T>(nextReal(state, AnyFloats));
  else if constexpr (std::is_same_v<T, bool>)
    return nextBits(state) % 2 == 0;
  else
    return static_cast<T>(nextInteger(state, sizeof(T)));
}

inline std::vector<Inputs> someInputs() {
  std::vector<Inputs> inputs(inputCount);
  unsigned long state = 1;
  const auto draw = [&](auto &...pairs) {
    for (int i = 0; i < 2; i++)
      ((pairs[i] = nextValue<std::decay_t<decltype(pairs[i])>>(state)), ...);
  };
  for (Inputs &x : inputs)
    draw(x.bools, x.chars, x.uchars, x.shorts, x.ushorts, x.ints, x.unsigneds, x.longs, x.ulongs,
         x.floats, x.doubles);
  return inputs;
}

/// Ends the program unless the bits are the same, or both are NaNs.
template <class T> void expectSame(const char *function, T device, T host) {
  unsigned long deviceBits = 0, hostBits = 0;
  memcpy(&deviceBits, &device, sizeof device);
  memcpy(&hostBits, &host, sizeof host);
  if (deviceBits == hostBits || (std::isnan(device) && std::isnan(host)))
    return;
  fprintf(stderr, "error: the sides differ\n%s gives %lx in a kernel and %lx on the host\n",
          function, deviceBits, hostBits);
  exit(1);
}

template <class Results, class Kernel, class Check> void compareSides(Kernel &launch, Check check) {
  const std::vector<Inputs> inputs = someInputs();
  std::vector<Results> results(inputCount);
  brook::Stream<Inputs> x({inputCount});
  brook::Stream<Results> r({inputCount});
  x.read(inputs.data());
  launch(x, r);
  r.write(results.data());
  for (int i = 0; i < inputCount; i++)
    check(inputs[i], results[i]);
}

template <class T, class Result, class Launch, class Function>
void compareInstance(Launch launch, Function function) {
  const std::vector<Inputs> inputs = someInputs();
  std::array<T, inputCount> values;
  std::array<Result, inputCount> results;
  unsigned long state = 2;
  for (T &each : values)
    each = nextValue<T>(state);
  brook::Stream<Inputs> x({inputCount});
  brook::Stream<T> t({inputCount});
  brook::Stream<Result> r({inputCount});
  x.read(inputs.data());
  t.read(values.data());
  launch(x, t, r);
  r.write(results.data());
  for (int i = 0; i < inputCount; i++)
    expectSame("the kernel template", results[i], function(inputs[i], values[i]));
}
