#include "cuda.cuh"

#define FUNCTION static __device__
#include "formula.h"

static __global__ void blackScholes(float rate, float volatility, const float4 *__restrict__ price,
                                    const float4 *__restrict__ strike,
                                    const float4 *__restrict__ years, float4 *__restrict__ calls,
                                    float4 *__restrict__ puts) {
  const int i = threadX();
  const float4 p = price[i], s = strike[i], t = years[i];
  const Prices x = value(rate, volatility, p.x, s.x, t.x),
               y = value(rate, volatility, p.y, s.y, t.y),
               z = value(rate, volatility, p.z, s.z, t.z),
               w = value(rate, volatility, p.w, s.w, t.w);
  calls[i] = {x.call, y.call, z.call, w.call};
  puts[i] = {x.put, y.put, z.put, w.put};
}

void blackScholesCuda(float rate, float volatility, const float *price, const float *strike,
                      const float *years, float *result, int count) {
  launchEach(blackScholes, count / 4, rate, volatility, (const float4 *)price,
             (const float4 *)strike, (const float4 *)years, (float4 *)result,
             (float4 *)(result + count));
}
