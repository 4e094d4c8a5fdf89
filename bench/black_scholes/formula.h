// The peers' arithmetic, in what their four languages share. Each defines FUNCTION first.

typedef struct {
  float call;
  float put;
} Prices;

FUNCTION float normal(float d) {
  float k = 1 / (1 + 0.2316419f * fabs(d));
  float series = 1.781477937f + k * (-1.821255978f + k * 1.330274429f);
  series = k * (0.31938153f + k * (-0.356563782f + k * series));
  float tail = 0.39894228f * exp(-0.5f * d * d) * series;
  return d > 0 ? 1 - tail : tail;
}

FUNCTION Prices value(float rate, float volatility, float price, float strike, float years) {
  float spread = volatility * sqrt(years);
  float d = (log(price / strike) + (rate + 0.5f * volatility * volatility) * years) / spread;
  float discounted = strike * exp(-rate * years);
  Prices prices;
  prices.call = price * normal(d) - discounted * normal(d - spread);
  prices.put = prices.call + discounted - price;
  return prices;
}
