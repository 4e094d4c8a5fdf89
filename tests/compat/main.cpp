// Brook+'s way: the generated header, whose kernels are objects.
#include "tables.h"

void stanford();
extern "C" float stepDownAndNegate(float x);

int main() {
  unsigned size = 4;
  int indices[] = {2, 0, 1, 7};
  float table[] = {1, 2, 3}, values[4];
  brook::Stream<int> i(1, &size);
  Stream<float> r(1, &size);
  i.read(indices);
  lookUp.domainOffset(uint4(1, 0, 0, 0));
  lookUp.domainSize(uint4(3, 1, 1, 1));
  lookUp(i, table, r);
  r.write(values);
  printf("looked up %g %g %g %g\n", values[0], values[1], values[2], values[3]);

  Stream<Bin> b(1, &size);
  Bin results[4];
  bins(r, b);
  b.write(results);
  printf("bin %d %g, error %d\n", results[3].count, results[3].sums.y, b.error() != BR_NO_ERROR);
  printf("%g\n", stepDownAndNegate(3));
  stanford();
}
