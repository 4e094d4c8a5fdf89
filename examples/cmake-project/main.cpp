// The mean and the variance of 1, 2, ..., n, with the kernel of kernels.br.
#include "kernels.h"

#include <brook/brook.h>

#include <cmath>
#include <iostream>
#include <numeric>
#include <vector>

int main() {
  const int count = 1001;
  std::vector<float> data(count);
  std::iota(data.begin(), data.end(), 1.0F);

  brook::Stream<float> values({count});
  values.read(data);
  const float mean = brook::sum(values) / count;
  float squares = 0;
  sum_squared_deviations(mean, values, squares);
  const float variance = squares / count;

  std::cout << "mean " << mean << ", variance " << variance << '\n';
  const bool right =
      mean == (count + 1) / 2.0 && std::abs(variance - (count * count - 1) / 12.0) < 1;
  return right ? 0 : 1;
}
