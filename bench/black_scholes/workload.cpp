#include "workload.h"

#include "black_scholes.h"

// The result holds all calls, then all puts.
BENCH_NATIVE_PEERS(blackScholes, float rate, float volatility, const float *price,
                   const float *strike, const float *years, float *result, int count);

namespace bench {
namespace {

const char *const source = "#define FUNCTION\n"
#include "formula.h.inc"

#include "black_scholes.cl.inc"
    ;

constexpr float rate = 0.02f, volatility = 0.3f;

/// `sign` is 1 for a call and -1 for a put.
double exactValue(double sign, double price, double strike, double years) {
  auto normal = [](double d) { return std::erfc(-d / std::sqrt(2.0)) / 2; };
  const double spread = volatility * std::sqrt(years);
  const double d = (std::log(price / strike) + rate * years) / spread + spread / 2;
  return sign * (price * normal(sign * d) -
                 strike * std::exp(-rate * years) * normal(sign * (d - spread)));
}

void run(Trial &trial) {
  const int count = trial.size(1 << 22, 1 << 26);
  const auto price = randomFloats(count, 1, 5, 30), strike = randomFloats(count, 2, 1, 100),
             years = randomFloats(count, 3, 0.25, 10);
  trial.describe(std::to_string(count) + " options", 5.0 * price.bytes());
  auto exact = [&](size_t place) {
    const size_t i = place % count;
    return exactValue(i == place ? 1 : -1, price[i], strike[i], years[i]);
  };
  trial.expect(Array<float>(2 * count, exact), {.absolute = 1e-4});

  auto prices = streamOf<float>(price, count), strikes = streamOf<float>(strike, count),
       terms = streamOf<float>(years, count);
  auto calls = brook::stream::create<float>(count), puts = brook::stream::create<float>(count);
  addBrook(
      trial, [&] { black_scholes(rate, volatility, prices, strikes, terms, calls, puts); },
      [&](void *to) {
        streamWrite(calls, to);
        streamWrite(puts, static_cast<float *>(to) + count);
      });
  addNativePeers(trial, blackScholesPeers, rate, volatility, price, strike, years, Output{}, count);
  opencl::addPlainPeer(trial, source, "blackScholes", count, rate, volatility, price, strike,
                       years);
  trial.measure();
}

const Workload workload("black-scholes", run);

} // namespace
} // namespace bench
