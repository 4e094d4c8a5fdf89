kernel void blackScholes(float rate, float volatility, global const float *price,
                         global const float *strike, global const float *years,
                         global float *result) {
  size_t i = get_global_id(0);
  Prices prices = value(rate, volatility, price[i], strike[i], years[i]);
  result[i] = prices.call;
  result[get_global_size(0) + i] = prices.put;
}
