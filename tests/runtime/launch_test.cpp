// Kernels that are not reductions: shapes, aliasing, domains, vout, groups, errors and threads.
#include "kernels.h"
#include "streams.h"

#include <algorithm>
#include <cmath>
#include <thread>

TEST_CASE("inputs are resized in each dimension") {
  const auto small = streamOf(counting(6), {2, 3});
  const auto large = streamOf(counting(11 * 100), {11, 100});
  const auto r = typedStream<int>({5, 37});
  add(small, large, r);
  Ints expected;
  for (int y = 0; y < 5; ++y)
    for (int x = 0; x < 37; ++x)
      expected.push_back(y * 2 / 5 * 3 + x * 3 / 37 + y * 11 / 5 * 100 + x * 100 / 37);
  CHECK(contents(r) == expected);
}

TEST_CASE("reads see the values from before the call") {
  const auto s = streamOf(counting(100));
  SUBCASE("the same elements") {
    add(s, s, s);
    accumulate(s, s);
    CHECK(contents(s)[99] == 396);
  }
  SUBCASE("a gather") {
    Ints reversed = counting(100);
    std::reverse(reversed.begin(), reversed.end());
    pick(streamOf(reversed), s, s);
    CHECK(contents(s) == reversed);
  }
  SUBCASE("a shifted view") {
    add(s.domain(0, 99), streamOf({1001}), s.domain(1, 100));
    Ints expected = counting(100, 1000);
    expected[0] = 0;
    CHECK(contents(s) == expected);
  }
  SUBCASE("a scatter") {
    place(streamOf(counting(100, 1)), s, s);
    CHECK(contents(s.domain(1, 100)) == counting(99));
  }
}

TEST_CASE("of two outputs that are one stream, the later wins") {
  const auto r = typedStream<int>({3});
  both(streamOf({1, 2, 3}), r, r);
  CHECK(contents(r) == Ints{-1, -2, -3});
}

TEST_CASE("an output that is read, or only partly written, starts as zeros") {
  streamOf(Ints(4, 9));
  const auto r = typedStream<int>({4});
  SUBCASE("read") { accumulate(streamOf({5, 5, 0, 0}), r); }
  SUBCASE("a view") { fill(5, r.domain(0, 2)); }
  SUBCASE("execDomain") { fill(5, r.execDomain(2)); }
  SUBCASE("a scatter") { place(streamOf({0, 1, 4, -1}), streamOf({5}), r); }
  CHECK(contents(r) == Ints{5, 5, 0, 0});
}

TEST_CASE("a domain of execution holds for one launch") {
  const auto r = typedStream<int>({3, 4});
  fill.domainOffset(uint4(1, 1, 0, 0));
  fill.domainSize(uint4(2, 2));
  fill(7, r);
  CHECK(contents(r) == Ints{0, 0, 0, 0, 0, 7, 7, 0, 0, 7, 7, 0});
  fill(1, r);
  CHECK(contents(r) == Ints(12, 1));

  fill.domainSize(uint4(5, 1, 1, 1));
  fill(2, r);
  CHECK(failedWith(r, BR_ERROR_KERNEL, "ends at 5 in x, outside the shape <3, 4>"));

  const auto scattered = typedStream<int>({5});
  number.domainOffset(uint4(1));
  number.domainSize(uint4(2));
  number(scattered);
  CHECK(contents(scattered) == Ints{0, 2, 3, 0, 0});
}

TEST_CASE("a launch of more groups than a grid holds in y or z is split") {
  for (const std::vector<unsigned> &extents :
       {std::vector{70000U, 1U}, std::vector{35000U, 2U, 1U, 2U}}) {
    const auto r = typedStream<int4>(extents);
    locate(r);
    const std::vector<int4> positions = contents<int4>(r);
    size_t wrong = 0;
    for (size_t i = 0; i < positions.size(); ++i) {
      const int4 &p = positions[i];
      wrong += ((p.w * r.extent(2) + p.z) * r.extent(1) + p.y) * r.extent(0) + p.x != i;
    }
    CHECK(wrong == 0);
  }
}

TEST_CASE("a sized gather takes a host array or a stream") {
  const int table[2][3] = {{1, 2, 3}, {4, 5, 6}};
  const auto index = streamOf({2, 0, 4});
  const auto r = typedStream<int>({3});
  pick_sized(index, table, r);
  CHECK(contents(r) == Ints{6, 4, 6});
  pick_sized(index, streamOf(counting(10), {2, 5}), r);
  CHECK(contents(r) == Ints{7, 5, 9});
}

TEST_CASE("empty streams are legal") {
  const auto none = typedStream<int>({0});
  const auto r = streamOf({1, 1});
  add(none, r, none);
  CHECK(contents(none).empty());
  place(r, r, none);
  CHECK(contents(none).empty());
  pick(r, none, r);
  CHECK(contents(r) == Ints{0, 0});
  add(none, r, r);
  CHECK(failedWith(r, BR_ERROR_KERNEL, "argument 'a' (int<0>) is empty"));
}

TEST_CASE("a refused call names the kernel, the argument and the cause, and changes nothing") {
  const auto r = streamOf({1, 2});
  add(r, typedStream<float>({2}), r);
  CHECK(failedWith(r, BR_ERROR_KERNEL, "argument 'b' (float<2>) has elements of type float"));
  CHECK(std::string(r.errorLog()).starts_with("kernel 'add' ("));
  pick(r, typedStream<int>({2, 2}), r);
  CHECK(failedWith(r, BR_ERROR_KERNEL, "has rank 2, but the kernel gives it 1 index"));
  add(r, brook::stream(), r);
  CHECK(failedWith(r, BR_ERROR_KERNEL, "argument 'b' is a handle that no stream was assigned to"));
  reverse_groups(r, r);
  CHECK(failedWith(r, BR_ERROR_KERNEL, "GroupSize(8, 1, 1) does not divide"));
  const auto longer = typedStream<int>({3});
  both(r, r, longer);
  CHECK(failedWith(longer, BR_ERROR_KERNEL, "the outputs must have one shape"));
  CHECK(r.error() == BR_ERROR_KERNEL);
  CHECK(contents(r) == Ints{1, 2});
}

TEST_CASE("an error reaches the streams that are computed from its stream") {
  const auto a = typedStream<int>({2});
  const auto b = typedStream<int>({2});
  const auto c = typedStream<int>({2});
  a.read(nullptr);
  add(a, a, b);
  c.assign(b);
  CHECK(failedWith(b, BR_ERROR_KERNEL, "the host pointer is null"));
  CHECK(failedWith(c, BR_ERROR_ASSIGN, "the host pointer is null"));
}

TEST_CASE("vout keeps the order of elements and pushes, and other outputs see one run") {
  for (const unsigned count : {0U, 1U, 65U, 10000U}) {
    Ints pushes(count);
    Ints expected;
    for (unsigned i = 0; i < count; ++i) {
      pushes[i] = static_cast<int>((i * 7 + 2) % 5);
      for (int push = 0; push < pushes[i]; ++push)
        expected.push_back(pushes[i] * 100 + push);
    }
    auto items = typedStream<int>({1});
    const auto calls = typedStream<int>({count});
    repeat(streamOf(pushes), items, calls);
    CHECK(contents(items) == expected);
    CHECK(contents(calls) == Ints(count, 1));
  }
}

TEST_CASE("a vout of two dimensions takes whole rows, and may be its own input") {
  auto s = streamOf<float>({1, -2, 3, 4, -5, -6, 7, -8, -9}, {3, 3});
  positive(s, s);
  CHECK(s.extent(1) == 2);
  CHECK(contents<float>(s) == std::vector<float>{1, 3, 4, 7, INFINITY, INFINITY});
}

TEST_CASE("groups share a zeroed array and meet at barriers") {
  const auto r = typedStream<int>({4, 6});
  reverse_groups(streamOf(counting(24), {4, 6}), r);
  Ints expected;
  for (int i = 0; i < 24; ++i)
    expected.push_back(i ^ 7);
  CHECK(contents(r) == expected);

  const auto tiles = typedStream<int>({8, 12});
  transpose_tiles(streamOf(counting(96), {8, 12}), tiles);
  expected.clear();
  for (int y = 0; y < 8; ++y)
    for (int x = 0; x < 12; ++x)
      expected.push_back((y / 4 * 4 + x % 4) * 12 + x / 4 * 4 + y % 4);
  CHECK(contents(tiles) == expected);
}

TEST_CASE("threads launch at once, on every device, and share an input") {
  unsigned deviceCount = 0;
  brook::Device *devices = brook::getDevices(nullptr, &deviceCount);
  const auto ones = streamOf(Ints(64, 1));
  streamOf(Ints(64, 9));
  const auto zeros = typedStream<int>({64});
  Ints totals(6);
  std::vector<std::thread> threads;
  threads.reserve(totals.size());
  for (unsigned t = 0; t < totals.size(); ++t)
    threads.emplace_back([&, t] {
      brook::useDevices(&devices[t % deviceCount], 1);
      const auto sum = typedStream<int>({64});
      for (unsigned turn = 0; turn < 50 + t; ++turn) {
        const auto step = typedStream<int>({64});
        add(ones, zeros, step);
        accumulate(step, sum);
      }
      reverse_groups(sum, sum);
      total(sum, totals[t]);
      CHECK(&sum.getDevices(nullptr)->entry() == &devices[t % deviceCount].entry());
    });
  for (std::thread &thread : threads)
    thread.join();
  for (unsigned t = 0; t < totals.size(); ++t)
    CHECK(totals[t] == 64 * (50 + t));
}

TEST_CASE("threads keep the order of long runs of small launches") {
  const auto run = [](int length) {
    Ints expected = counting(length);
    auto s = streamOf(expected);
    for (int step = 0; step < 1500; ++step) {
      const auto next = typedStream<int>({static_cast<unsigned>(length)});
      mirror_step(step, s, next);
      mirror_step(-1, next, s);
      for (int &value : expected)
        value = ((value * 3 + step) % 1009 * 3 - 1) % 1009;
      if (step % 700 == 699) {
        CHECK(contents(s) == expected);
        s = streamOf(expected = counting(length));
      }
    }
    CHECK(contents(s) == expected);
  };
  std::thread other(run, 7);
  run(33);
  other.join();
}
