// Runs one function in a kernel and in host code, and compares the bits.
#pragma once

#include <stdio.h>
#include <string.h>

#define BOTH_SIDES(name)                                                                           \
  kernel void name##OnDevice(int i<>, out double r<>) { r = name(i); }                             \
  static void name##Check() {                                                                      \
    int numbers[40], i<40>, differing = 0;                                                         \
    double results[40], r<40>;                                                                     \
    for (int k = 0; k < 40; ++k)                                                                   \
      numbers[k] = k - 7;                                                                          \
    streamRead(i, numbers);                                                                        \
    name##OnDevice(i, r);                                                                          \
    streamWrite(r, results);                                                                       \
    for (int k = 0; k < 40; ++k) {                                                                 \
      double wanted = name(numbers[k]);                                                            \
      if (memcmp(&wanted, &results[k], sizeof wanted) != 0 && ++differing == 1)                    \
        printf(#name "(%d) is %.17g, not %.17g\n", numbers[k], results[k], wanted);                \
    }                                                                                              \
    printf(#name ": %d differ\n", differing);                                                      \
  }
