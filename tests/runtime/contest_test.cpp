// The tuner's decisions, with made-up times.
#include "opencl/contest.h"
#include "opencl/meter.h"

#include <doctest/doctest.h>

#include <deque>
#include <random>

using namespace brook::detail;
using Standing = Contest::Standing;

namespace {

/// A device on which each candidate takes a fixed time for a unit of work.
struct Simulation {
  explicit Simulation(std::vector<double> paces, double coldSeconds = 0.01)
      : paces(std::move(paces)), contest(this->paces.size(), coldSeconds),
        runs(this->paces.size()) {}

  size_t launch(double work = 1, double delay = 0) {
    const auto [candidate, sample] = contest.next(work, [&](size_t, double) { return price; });
    const double taken =
        paces[candidate] * work + delay + (runs[candidate]++ == 0 ? firstDelay : 0);
    seconds += taken;
    if (sample)
      unread.emplace_back(*sample, taken);
    timed += sample.has_value();
    if (hostWaits)
      read();
    return candidate;
  }

  void repeat(int launches) {
    while (launches-- > 0)
      launch();
  }

  void read() {
    for (; !unread.empty(); unread.pop_front())
      contest.record(unread.front().first, unread.front().second);
  }

  std::vector<double> paces;
  Contest contest;
  std::vector<int> runs;
  double price = 0, firstDelay = 0, seconds = 0;
  bool hostWaits = true;
  int timed = 0;
  std::deque<std::pair<size_t, double>> unread;
};

} // namespace

TEST_CASE("the fastest candidate wins wherever it stands, and then nothing is timed") {
  std::vector<double> paces{1e-3, 1.1e-3, 1.4e-3, 3e-3};
  do {
    Simulation device(paces);
    CHECK(device.launch() == 0);
    device.repeat(30);
    CHECK(device.contest.isOver());
    const int timed = device.timed;
    CHECK(paces[device.launch()] == 1e-3);
    CHECK(device.timed == timed);
    for (size_t i = 0; i < paces.size(); ++i)
      if (i != device.contest.leader())
        CHECK(device.contest.slownessOf(i).value() == doctest::Approx(paces[i] / 1e-3));
  } while (std::ranges::next_permutation(paces).found);
}

TEST_CASE("a tie goes to the cost model's choice") {
  Simulation device({1e-3, 0.99e-3});
  device.repeat(20);
  CHECK(device.contest.isOver());
  CHECK(device.contest.leader() == 0);
}

TEST_CASE("a plain loser runs twice, or once if that takes long") {
  Simulation brief({1e-3, 3e-3}), lasting({1, 3});
  brief.repeat(20);
  lasting.repeat(20);
  CHECK(brief.runs[1] == 2);
  CHECK(lasting.runs[1] == 1);
}

TEST_CASE("a slow first launch is not held against a candidate") {
  for (const size_t best : {0, 1}) {
    Simulation device({best == 0 ? 1e-3 : 2e-3, best == 1 ? 1e-3 : 2e-3}, 1);
    device.firstDelay = 0.9;
    device.repeat(20);
    CHECK(device.contest.leader() == best);
  }
}

TEST_CASE("builds take at most a quarter of the time") {
  Simulation device({1e-3, 1.2e-3, 1.2e-3}, 1);
  device.price = 0.5;
  device.firstDelay = 0.9;
  device.repeat(1990);
  CHECK(device.runs[1] == 0);
  CHECK(device.timed == 2);
  device.repeat(2000);
  CHECK(device.contest.standingOf(1) == Standing::Beaten);
  CHECK(device.runs[2] == 0);
  device.repeat(50);
  CHECK(device.contest.isOver());
}

TEST_CASE("a rival meets the leader as it runs now, and not as it began") {
  Simulation device({1e-3, 0.8e-3});
  device.price = 0.1;
  device.repeat(100);
  // Another program takes half of the device.
  device.paces = {2e-3, 1.6e-3};
  device.repeat(400);
  CHECK(device.contest.leader() == 1);
}

TEST_CASE("launches compare by their time for a unit of work") {
  Simulation device({1e-3, 0.8e-3});
  // The rival happens to get the larger ones.
  for (int i = 0; i < 20; ++i)
    device.launch(i % 4 == 1 || i % 4 == 2 ? 1.9 : 1);
  CHECK(device.contest.leader() == 1);
}

TEST_CASE("two kinds of data in turn favour neither side") {
  for (const int slowOnes : {0, 1}) {
    Simulation device({1e-3, 0.8e-3});
    for (int i = 0; i < 48; ++i)
      device.launch(1, i % 2 == slowOnes ? 5e-3 : 0);
    CHECK(device.contest.leader() == 1);
  }
}

TEST_CASE("noise seldom picks the wrong one") {
  std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed): a failure must repeat.
  int wrong = 0;
  for (int trial = 0; trial < 500; ++trial) {
    Simulation device({1.2e-3, 1e-3, 1.3e-3});
    // Each launch is up to 10% late, and one in five up to three times its length.
    while (!device.contest.isOver())
      device.launch(1, 1e-7 * static_cast<double>(random() % (random() % 5 ? 1000 : 30000)));
    wrong += device.contest.leader() != 1;
  }
  CHECK(wrong < 25);
}

TEST_CASE("launches that mostly get half of the device seldom pick the wrong one") {
  std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed): a failure must repeat.
  for (const size_t best : {0, 1}) {
    int wrong = 0;
    for (int trial = 0; trial < 500; ++trial) {
      Simulation device({0, 0});
      while (!device.contest.isOver()) {
        const double pace = random() % 3 ? 2e-3 : 1e-3;
        device.paces = {1.08 * pace, 1.08 * pace};
        device.paces[best] = pace;
        device.launch();
      }
      wrong += device.contest.leader() != best;
      REQUIRE(device.timed <= 48);
    }
    CHECK(wrong < 50);
  }
}

TEST_CASE("a host that runs far ahead gives each rival only two launches") {
  Simulation device({2e-3, 1e-3, 9e-3});
  device.hostWaits = false;
  device.repeat(1000);
  CHECK(device.runs == std::vector{996, 2, 2});
  std::ranges::reverse(device.unread);
  device.read();
  CHECK(device.contest.isOver());
  CHECK(device.contest.leader() == 1);
}

TEST_CASE("without a clock the first candidate stays") {
  Contest contest(2, 0);
  for (int i = 0; i < 20; ++i)
    if (const auto sample = contest.next(1, [](size_t, double) { return 0; }).sample)
      contest.record(*sample, std::nullopt);
  CHECK(contest.isOver());
  CHECK(contest.leader() == 0);
  CHECK(contest.standingOf(1) != Standing::Beaten);
}

TEST_CASE("a leader that fails gives way to those that it has beaten") {
  Simulation device({1e-3, 3e-3, 2e-3});
  device.repeat(20);
  device.contest.disqualify(0);
  device.repeat(20);
  CHECK(device.contest.leader() == 2);
  device.contest.disqualify(2);
  CHECK(device.launch() == 1);
  device.contest.disqualify(1);
  CHECK_FALSE(device.contest.firstFrom(0));
}

TEST_CASE("a contest goes on from an earlier process") {
  Simulation device({1e-4, 2e-3, 1e-3});
  device.contest.resume(1, {true, false, false});
  CHECK(device.launch() == 1);
  device.repeat(20);
  CHECK(device.runs[0] == 0);
  CHECK(device.contest.leader() == 2);
}

TEST_CASE("the meter times ever fewer launches, but any that is much larger") {
  Meter meter(1, false);
  int timed = 0;
  for (int i = 0; i < 1000; ++i)
    timed += meter.count(1e-3);
  CHECK(timed == 10);
  CHECK(meter.count(1));
}

TEST_CASE("the meter ignores one slow launch, and lowers only a guess") {
  for (const bool isGuess : {false, true}) {
    Meter meter(1, isGuess);
    const auto after = [&](double seconds) {
      meter.record(0.01, seconds);
      return doctest::Approx(meter.corrected(0.01) / 0.01).epsilon(0.01);
    };
    CHECK(after(0.9) == 1);
    CHECK(after(0.2) == 20);
    CHECK(after(0.7) == 20);
    CHECK(after(0.001) == (isGuess ? 0.1 : 1));
  }
}
