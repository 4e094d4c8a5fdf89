#include "device/devices.h"
#include "queue/call_queue.h"
#include "ranks/backend.h"
#include "ranks/membership.h"
#include "reference/backend.h"
#include "tests/sequences/Player.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <cstdio>
#include <fstream>

namespace {

using namespace sequences;

constexpr const char *usage = R"(usage: brook-sequences interpreter|device FIRST COUNT

Plays COUNT random sequences of calls, from the seed FIRST, with fusion and without, and compares all
that they read back, bit for bit. Some have failures injected.

  interpreter  fused kernels run in the interpreter, for random devices; the rest on the reference back end
  device       all kernels run on the OpenCL device that BRT_DEVICE chooses

Under BRT_DISTRIBUTE=1 mpirun, it compares all ranks together with one rank alone, and injects nothing.
There the interpreter takes every kernel, and BRT_RUNTIME=cpu makes the device the reference back end.

A queue serves the seeds from each multiple of 20. To repeat a failure, start from there.
)";

constexpr unsigned sequencesOfQueue = 20;

unsigned numberIn(std::string_view text) {
  unsigned number = 0;
  if (std::from_chars(text.begin(), text.end(), number).ptr != text.end() || text.empty()) {
    std::fputs(usage, stderr);
    std::exit(2);
  }
  return number;
}

brcc::Target randomTarget(fuzz::Dice &dice) {
  brcc::Target target;
  target.isCpu = target.prefersLanes = dice.percent(45);
  target.computeUnits = dice.pick({1, 2, 8});
  target.largestGroup = dice.percent(4) ? 256 : dice.pick({8, 16, 32, 64});
  return target;
}

Sabotage randomSabotage(fuzz::Dice &dice) {
  switch (dice.below(25)) {
  case 0: return {.refusal = 50};
  case 1: return {.lateFailure = 50};
  case 2: return {.shortage = 4};
  case 3:
  case 4: return {dice.pick({"add", "scale", "heat", "sum", "accumulate", "to_int"})};
  default: return {};
  }
}

/// What the runtime says while it lasts.
class Messages {
public:
  Messages() { dup2(file_, STDERR_FILENO); }
  Messages(const Messages &) = delete;
  Messages &operator=(const Messages &) = delete;
  ~Messages() {
    dup2(real_, STDERR_FILENO);
    close(real_);
    close(file_);
  }

  /// The first of a failure that nobody injected; empty if there is none.
  std::string unexpected() const {
    std::ifstream lines(text("/proc/self/fd/", file_));
    for (std::string line; std::getline(lines, line);)
      if (line.find("fused form failed") != std::string::npos &&
          line.find(injected) == std::string::npos)
        return line;
    return "";
  }

private:
  const int real_ = dup(STDERR_FILENO), file_ = memfd_create("messages", 0);
};

/// Empty if they agree.
std::string differenceBetween(const std::vector<Sight> &alone, const std::vector<Sight> &fused,
                              const Sabotage &sabotage) {
  std::string steps;
  for (size_t i = 0; i < alone.size(); ++i) {
    const Sight &want = alone[i], &got = fused.at(i);
    steps += want.steps;
    // From an error of its own on, the fused run takes other steps.
    if (got.hasError && sabotage.failsMore())
      break;
    if (got.hasError != want.hasError)
      return text(steps, got.hasError ? got.steps.substr(want.steps.size()) : "",
                  "only one of the two has an error");
    if (got.bytes != want.bytes)
      return text(steps, "they differ from byte ",
                  std::ranges::mismatch(want.bytes, got.bytes).in1 - want.bytes.begin());
  }
  return "";
}

/// A device with its queue.
struct Fusing {
  Fusing(Backend &inner, const brcc::Target &target, Proxy::Interprets interprets)
      : proxy(inner, target, interprets), queue(proxy) {
    proxy.waiting = &queue;
  }

  Proxy proxy;
  CallQueue queue;
};

std::string failureOf(unsigned seed, Proxy &plain, Proxy &fusing, bool isLarge) {
  fuzz::Dice dice(~seed);
  const Sabotage sabotage = randomSabotage(dice);
  const Messages messages;
  plain.startSequence(seed, sabotage);
  const std::vector<Sight> alone = play(seed, plain, sabotage, isLarge);
  fusing.startSequence(seed, sabotage);
  const std::string difference =
      differenceBetween(alone, play(seed, fusing, sabotage, isLarge), sabotage);
  return difference.empty() ? messages.unexpected() : difference;
}

int compareWithOneRank(ranks::Membership &member, bool interprets, unsigned first, unsigned count) {
  Proxy plain(referenceBackend(), std::nullopt, Proxy::Interprets::None);
  Backend *together = interprets ? nullptr : &defaultDevice().open();
  for (unsigned seed = first; seed < first + count; ++seed) {
    if (fuzz::Dice dice(seed / sequencesOfQueue);
        interprets && (seed == first || seed % sequencesOfQueue == 0))
      together = &ranks::distributedOver(
          member, *new Proxy(referenceBackend(), randomTarget(dice), Proxy::Interprets::All));
    const Messages messages;
    const std::vector<Sight> alone = play(seed, plain, {}, !interprets);
    std::string failure = differenceBetween(alone, play(seed, *together, {}, !interprets), {});
    if (failure += messages.unexpected(); !failure.empty()) {
      std::printf("seed %u:\n%s\n", seed, failure.c_str());
      return 1;
    }
  }
  std::printf("%u sequences agreed on %u ranks\n", count, member.team.size());
  return 0;
}

} // namespace

int main(int argc, char **argv) {
  const std::string_view where = argc == 4 ? argv[1] : "";
  const bool interprets = where == "interpreter";
  const unsigned first = numberIn(interprets || where == "device" ? argv[2] : ""),
                 count = numberIn(argv[3]);
  setenv("BRT_OPT", "2", 1);
  if (ranks::Membership *member = ranks::membership())
    return compareWithOneRank(*member, interprets, first, count);
  const auto interpreted = interprets ? Proxy::Interprets::Fused : Proxy::Interprets::None;
  Backend &inner = interprets ? referenceBackend() : defaultDevice().open();
  if (!interprets && !inner.fusionTarget()) {
    std::fputs("the device does not fuse calls\n", stderr);
    return 2;
  }
  Proxy plain(inner, std::nullopt, interpreted);
  // A device remembers the fused kernels of each queue.
  static auto &queues = *new std::deque<Fusing>;
  std::map<std::string, int> launches;
  unsigned failed = 0;
  for (unsigned seed = first; seed < first + count;) {
    fuzz::Dice dice(seed / sequencesOfQueue);
    if (interprets)
      queues.clear();
    Fusing &fusing = queues.emplace_back(
        inner, interprets ? randomTarget(dice) : *inner.fusionTarget(), interpreted);
    for (const unsigned end =
             std::min(first + count, (seed / sequencesOfQueue + 1) * sequencesOfQueue);
         seed < end; ++seed) {
      if (const std::string failure = failureOf(seed, plain, fusing.proxy, !interprets);
          !failure.empty()) {
        std::printf("seed %u:\n%s\n\n", seed, failure.c_str());
        std::fflush(stdout);
        ++failed;
      }
    }
    for (const auto &[kind, number] : fusing.proxy.fused())
      launches[kind] += number;
  }
  for (const auto &[kind, number] : launches)
    std::printf("%8d %s\n", number, kind.c_str());
  std::printf("%u sequences agreed, and %u failed\n", count - failed, failed);
  return failed == 0 && !launches.empty() ? 0 : 1;
}
