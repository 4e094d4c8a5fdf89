// The mean and the variance of 1, 2, ..., n, computed by the kernels of kernels.br.
#include "kernels.h"

#include <brook/brook.h>

#include <cmath>
#include <iostream>
#include <numeric>
#include <vector>

namespace {

float average(const brook::stream &values) {
  float total = 0;
  sum(values, total);
  return total / static_cast<float>(values.size());
}

} // namespace

int main() {
  const int count = 1001;
  std::vector<float> data(count);
  std::iota(data.begin(), data.end(), 1.0F);

  auto values = brook::stream::create<float>(count);
  values.read(data.data());
  const float mean = average(values);
  squared_deviation(mean, values, values);
  const float variance = average(values);

  std::cout << "mean " << mean << ", variance " << variance << '\n';
  const bool right =
      mean == (count + 1) / 2.0 && std::abs(variance - (count * count - 1) / 12.0) < 1;
  return right ? 0 : 1;
}
