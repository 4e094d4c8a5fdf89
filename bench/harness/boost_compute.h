// Peers from Boost.Compute. Each does nothing on a GPU, where CUB is the stronger rival.
#pragma once

#include "trial.h"

namespace bench {

void addBoostScan(Trial &trial, const Array<float> &x);
void addBoostSort(Trial &trial, const Array<unsigned> &keys);
void addBoostSortPairs(Trial &trial, const Array<unsigned> &keys, const Array<unsigned> &values);

} // namespace bench
