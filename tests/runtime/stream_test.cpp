// Streams without kernels: creation, transfers, views, errors and the old interfaces.
#include "streams.h"

#include <brook/brook.hpp>

#include <cstdint>

static_assert(sizeof(float3) == 12 && alignof(float4) == 4 && sizeof(fixed3) == 3);
static_assert(std::is_trivially_copyable_v<double4> && std::is_trivially_copyable_v<shortfixed2>);

TEST_CASE("a new stream holds zeros, also in a recycled buffer") {
  for (const unsigned count : {1U, 1001U, 70001U, 1U << 20}) {
    streamOf(Ints(count, 7));
    CHECK(contents(typedStream<int>({count})) == Ints(count));
  }
}

TEST_CASE("writing part of a new stream leaves zeros in the rest") {
  streamOf(Ints(5, 7));
  const auto s = typedStream<int>({5});
  s.domain(1, 3).read(Ints{8, 9}.data());
  CHECK(contents(s) == Ints{0, 8, 9, 0, 0});
}

TEST_CASE("transfers of every size keep their data, and free the source at once") {
  for (const unsigned count : {0U, 3U, 70001U, (1U << 20) + 5, (5U << 20) + 77}) {
    Ints values = counting(count + 2);
    const auto s = streamOf(values);
    std::fill(values.begin(), values.end(), -1);
    CHECK(contents(s) == counting(count + 2));
    CHECK(contents(s.domain(1, count + 1)) == counting(count, 1));
    s.domain(2, count + 2).read(counting(count, 2 + 10).data());
    CHECK(contents(s.domain(2, count + 2)) == counting(count, 12));
    CHECK(contents(s.domain(0, 2)) == Ints{0, 1});
  }
}

TEST_CASE("a view of four dimensions reads, writes and copies its own elements") {
  const auto s = streamOf(counting(3 * 4 * 5 * 6), {3, 4, 5, 6});
  const brook::stream view =
      s.domain(int4(1, 1, 1, 1), int4(6, 5, 4, 3)).domain(int4(1, 0, 1, 0), int4(4, 2, 3, 2));
  Ints inside;
  for (int i = 0; i < 360; ++i)
    if (i % 6 >= 2 && i % 6 < 5 && i / 6 % 5 >= 1 && i / 6 % 5 < 3 && i / 30 % 4 >= 2 && i >= 120)
      inside.push_back(i);
  CHECK(contents(view) == inside);

  const auto copy = typedStream<int>({2, 2, 2, 3});
  copy.assign(view);
  CHECK(contents(copy) == inside);

  view.read(Ints(inside.size(), -1).data());
  Ints expected = counting(360);
  for (const int i : inside)
    expected[i] = -1;
  CHECK(contents(s) == expected);
}

TEST_CASE("assign copies between overlapping views") {
  const auto s = streamOf(counting(6));
  s.domain(1, 6).assign(s.domain(0, 5));
  CHECK(contents(s) == Ints{0, 0, 1, 2, 3, 4});
}

TEST_CASE("an asynchronous write is done once the stream is in sync, or dead") {
  Ints first(300000);
  Ints second(300000);
  {
    const auto s = streamOf(counting(300000));
    s.write(first.data(), "async nocopy");
    while (!s.isSync())
      ;
    CHECK(first == counting(300000));
    s.write(second.data(), "async");
  }
  CHECK(second == counting(300000));
}

TEST_CASE("each misuse of a typed stream leaves an error that names its cause") {
  const auto s = typedStream<int>({4, 6});
  int host[24] = {};
  s.read(nullptr);
  CHECK(failedWith(s, BR_ERROR_READ, "the host pointer is null"));
  s.write(host, "later");
  CHECK(failedWith(s, BR_ERROR_WRITE, "'later'"));
  s.domain(int2(0, 0), int2(7, 4));
  CHECK(failedWith(s, BR_ERROR_DOMAIN, "in x, 0 to 7 is not a range within 0 to 6"));
  s.domain(0, 2);
  CHECK(failedWith(s, BR_ERROR_DOMAIN, "the bounds have 1 dimension"));
  s.assign(typedStream<int>({6, 4}));
  CHECK(failedWith(s, BR_ERROR_ASSIGN, "the source is int<6, 4>"));
  s.setProperty("d3dresource", nullptr);
  CHECK(failedWith(s, BR_ERROR_NOT_SUPPORTED, "Direct3D or OpenGL"));
  CHECK(s.error() == BR_NO_ERROR);

  const auto huge = typedStream<double4>({~0U, ~0U, ~0U});
  CHECK(failedWith(huge, BR_ERROR_DECLARATION, "does not fit"));
  huge.read(host);
  CHECK(failedWith(huge, BR_ERROR_READ, "could not be created"));
  CHECK(failedWith(typedStream<int>({1, 1, 1, 1, 1}), BR_ERROR_DECLARATION, "5 dimensions"));
}

TEST_CASE("an iterator runs from its start up to its end") {
  CHECK(contents<float>(brook::iter::create<float>(brook::range(1, 2.0), 4)) ==
        std::vector<float>{1, 1.25, 1.5, 1.75});
  const auto grid = contents<float2>(
      brook::iter::create<float2>(brook::range(float2(0, 10), float2(3, 30)), 2, 3));
  CHECK(grid[2].x == 2);
  CHECK(grid[2].y == 10);
  CHECK(grid[4].x == 1);
  CHECK(grid[4].y == 20);
}

TEST_CASE("Stanford's interface describes and rebuilds a stream") {
  const brook::stream s(brook::getStreamType<int>(), 2, 3, -1);
  s->Read(counting(6).data());
  CHECK(s->getDimension() == 2);
  CHECK(s->getExtents()[1] == 3);
  CHECK(streamSize(s).y == 2);
  int item = 0;
  brook::readItem(s, &item, 1, 1);
  CHECK(item == 4);
  static_cast<int *>(s->getData(brook::StreamInterface::READWRITE))[5] = 50;
  s->releaseData(brook::StreamInterface::READWRITE);
  CHECK(contents(s) == Ints{0, 1, 2, 3, 4, 50});

  struct Mixed {
    char tag;
    double2 point;
    float weight;
  };
  const brook::StreamType fields[] = {brook::__BRTCHAR, brook::__BRTDOUBLE2, brook::__BRTFLOAT,
                                      brook::__BRTNONE};
  CHECK(brook::stream(fields, 1, -1)->getElementSize() == sizeof(Mixed));
  CHECK(brook::getElementSize(*brook::getStreamType<Mixed>()) == sizeof(Mixed));
}

TEST_CASE("the built-in indexed operators work in order") {
  const auto index = streamOf<float>({1, 1, 0.8F, -3, 9});
  const auto counters = streamOf({10, 20, 30});
  const auto result = typedStream<int>({5});
  streamGatherOp(result, index, counters, STREAM_GATHER_INC);
  CHECK(contents(result) == Ints{20, 21, 22, 10, 30});
  CHECK(contents(counters) == Ints{11, 23, 31});
  streamScatterOp(result, index, counters, STREAM_SCATTER_ADD);
  CHECK(contents(result) == Ints{43, 44, 45, 21, 61});
}

TEST_CASE("fixed components come from fractions or from bits") {
  const fixed4 colour(2.0F, 0.5, static_cast<uchar>(7), -1);
  CHECK(Ints{colour.x, colour.y, colour.z, colour.w} == Ints{255, 128, 7, 0});
  CHECK(shortfixed(1.0F).x == 65535);
  CHECK(colour.getAt(0) == 1);
}

TEST_CASE("brrealloc keeps contents and alignment") {
  int *numbers = brook::untyped(brcalloc(3, sizeof(int)));
  numbers[1] = 5;
  numbers = brook::untyped(brrealloc(numbers, 1000 * sizeof(int)));
  CHECK(reinterpret_cast<std::uintptr_t>(numbers) % 32 == 0);
  CHECK(Ints(numbers, numbers + 3) == Ints{0, 5, 0});
  brfree(numbers);
}
