#ifndef OLD_KERNELS_H
#define OLD_KERNELS_H

#define DEFINE_BINARY(name, type, op)                                                              \
  kernel void name##_##type(type a<>, type b<>, out type r<>) { r = a op b; }

kernel float squared(float x) { return x * x; }
kernel void squares(float a<>, out float r<>) { r = squared(a); }

#endif
