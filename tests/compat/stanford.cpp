// Stanford's way: prototypes from a .brh file, or written by hand.
#include <brook/brook.hpp>

#include "particles.hpp"

extern void negate(const float &by, ::brook::stream a, ::brook::stream r);
extern void shift(float by, const __BRTIter &i, ::brook::stream r);
extern void largest(::brook::stream a, ::brook::stream r);
extern void stepUp(::brook::stream s);

void stanford() {
  using namespace brook;
  char *description = nullptr;
  int leastThreads = -1;
  const Runtime *chosen = initialize(nullptr, nullptr, &description, &leastThreads);
  std::cout << "described " << (description == std::string(chosen->getName())) << leastThreads
            << '\n';

  const Particle particles[] = {{float2(1, 2), 3}, {float2(4, 5), 6}};
  stream p = stream::create<Particle>(2), m = stream::create<float2>(2);
  streamRead(p, particles);
  moments(p, m);
  float2 sum;
  total(m, sum);
  std::cout << "moment " << sum.x << ' ' << sum.y << '\n';

  float values[2][3] = {{1, 2, 3}, {4, 5, 6}};
  stream s(getStreamType(static_cast<float *>(nullptr)), 2, 3, -1);
  s.read(values);
  negate(2, s, s);
  stepUp(s);
  s.write(values);
  Stream *low = s;
  std::cout << values[0][0] << ' ' << values[1][2] << " of " << low->getTotalSize() << '\n';

  const iter ramp(__BRTFLOAT2, 2, 4, -1, 0.0F, 10.0F, 8.0F, 30.0F, -1);
  stream shifted = stream::create<float>(2, 4), rows = stream::create<float>(2, 1);
  shift(0.5F, ramp, shifted);
  largest(shifted, rows);
  rows.write(values);
  std::cout << values[0][0] << ' ' << values[0][1] << ' ' << finite_float(values[0][0])
            << isinf_float(HUGE_VAL) << isnan_float(0) << '\n';
}
