// Plain functions in a header, for shared_math.br.
#pragma once

#include <brook/Intrinsics.h>

#include <cmath>

struct Wave {
  float height;

  explicit Wave(float phase) : height(std::sin(phase)) {}
  float exp() const { return std::exp(height); }
};

template <class T> T damped(const T &x) { return exp(-x) * sin(x); }
