// A program keeps the names of intrinsics for its own macros, variables, types and functions.
// NOLINTBEGIN: this is how old programs are written.
#define max(a, b) ((a) < (b) ? (b) : (a))
#define radians 2

#include <brook/brook.h>

#include <algorithm>
#include <iterator>

using namespace std;
using namespace brook;

constexpr int step = 3, saturate = 4;
struct sign {
  int value;
};
static_assert(max(step, saturate) * radians + sign{1}.value == 9);

// Each needs a conversion of its arguments.
constexpr int dot(double3, double3) { return -1; }
constexpr int lerp(float3, float3, int) { return -2; }
void normalize(float *v);
template <class T> constexpr int length(const T &) { return -3; }

static_assert(dot(float3(), int3()) == -1 && lerp(float3(), float3(), 5L) == -2);
static_assert(is_void_v<decltype(normalize(declval<float3 &>()))> && length(float2()) == -3);

// What the program's functions cannot take is still an intrinsic.
static_assert(dot(int2(1, 2), int2(3, 4)) == 11);
static_assert(is_same_v<decltype(lerp(float2(), float2(), 0.5F)), float2>);
static_assert(is_same_v<decltype(distance(float2(), float2())), float>);

namespace opened {
using namespace brook::scalar_intrinsics;

constexpr int numbers[] = {1, 2, 3};
static_assert(is_same_v<decltype(min(numbers[0], numbers[1])), const int &>);
static_assert(distance(numbers, numbers + 3) == 3 && clamp(5, 1, 2) == 2);
static_assert(min(2, 0.5F) == 0.5F && clamp(2.5F, 0, 1) == 1);
} // namespace opened
// NOLINTEND
