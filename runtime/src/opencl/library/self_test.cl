// Looks for faults that drivers are known to have, and do not report.

typedef struct {
  uchar a, b, c;
} Three;

typedef struct {
  int a;
  char b;
} Padded;

static Padded padded(int value) {
  Padded result = {value, value};
  return result;
}

// found[0] counts turns, through memory so that the loop stays. The others stay 0 on a good driver.
__kernel void self_test(volatile __global uint *found, ulong turns, ulong structs) {
  __local Three shared[4];
  Three own[4];
  for (uchar i = 0; i < structs; ++i) {
    Three next = {i, 10 + i, 20 + i};
    shared[i] = own[i] = next;
  }
  for (uchar i = 0; i < structs; ++i)
    found[1] += shared[i].b != 10 + i || shared[i].c != 20 + i || own[i].b != 10 + i ||
                own[i].c != 20 + i;
  const int zero = found[2];
  found[2] = 2 - ((long)zero < 7L) - ((long)zero <= 9L);
  Padded kept[3] = {{0}};
  for (int i = 0; i < 3; ++i)
    kept[i] = padded(zero + 1 + i);
  found[3] = kept[zero].a != 1;
  for (uint i = 0; i < turns; ++i)
    found[0] += 1;
}
