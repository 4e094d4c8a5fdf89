#include "tasks.isph"

#define FUNCTION static inline
#define fabs abs
#include "formula.h"

#define PARAMETERS                                                                                 \
  uniform float rate, uniform float volatility, const uniform float price[],                       \
      const uniform float strike[], const uniform float years[], uniform float result[],           \
      uniform int count

static task void slice(PARAMETERS) {
  foreach (i = SLICE_BEGIN(count) ... SLICE_END(count)) {
    Prices prices = value(rate, volatility, price[i], strike[i], years[i]);
    result[i] = prices.call;
    result[count + i] = prices.put;
  }
}

export void blackScholesIspc(PARAMETERS) {
  launch[TASKS] slice(rate, volatility, price, strike, years, result, count);
}
