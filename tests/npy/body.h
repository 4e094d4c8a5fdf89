// A struct that two .br files share.
#pragma once

#include <brook/VectorDataType.h>

struct Body {
  float3 at;
  double mass;
  char kind;
  short history[2][3];
};
