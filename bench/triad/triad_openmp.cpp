void triadOpenMp(float scale, const float *a, const float *b, float *r, int count) {
#pragma omp parallel for simd
  for (int i = 0; i < count; i++)
    r[i] = a[i] + scale * b[i];
}
