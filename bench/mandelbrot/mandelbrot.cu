#include "cuda.cuh"

#define FUNCTION static __device__
#include "escape.h"

static __global__ void mandelbrot(float step, int limit, int *turns, int side) {
  turns[threadY() * side + threadX()] = escape(threadX(), threadY(), step, limit);
}

// A warp covers 8x4 points, which diverge less than a row of 32.
void mandelbrotCuda(float step, int limit, int *turns, int side) {
  launch(mandelbrot, dim3(side / 8, side / 16), dim3(8, 16), step, limit, turns, side);
}
