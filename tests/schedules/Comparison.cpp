#include "tests/schedules/Comparison.h"
#include "support/Text.h"
#include "tests/schedules/RandomLaunch.h"
#include "tests/schedules/RandomSchedule.h"

#include <charconv>
#include <cmath>
#include <cstdio>
#include <cstring>

namespace brcc::testing {
namespace {

using ir::Role;

template <class Real> bool areBothNaN(const std::byte *a, const std::byte *b) {
  Real values[2];
  std::memcpy(values, a, sizeof(Real));
  std::memcpy(values + 1, b, sizeof(Real));
  return std::isnan(values[0]) && std::isnan(values[1]);
}

/// A NaN's sign and payload are open, and so is a struct's padding.
void requireSame(const ir::Variable &parameter, const Buffer &plain, const Buffer &other) {
  std::vector<ir::ScalarAt> members = ir::scalarsOf(parameter.type);
  for (size_t start = 0; start < plain.bytes.size(); start += parameter.type.size())
    for (auto [scalar, offset] : members) {
      const std::byte *a = &plain.bytes[start + offset], *b = &other.bytes[start + offset];
      bool isSame = std::memcmp(a, b, ir::sizeOf(scalar)) == 0 ||
                    (scalar == ir::Scalar::Float && areBothNaN<float>(a, b)) ||
                    (scalar == ir::Scalar::Double && areBothNaN<double>(a, b));
      if (!isSame || !plain.isSet[start + offset] || !other.isSet[start + offset])
        throw std::runtime_error(cat("element ", start / parameter.type.size(), " of '",
                                     parameter.name, "' differs from the plain form's"));
    }
}

void requireSame(const ir::Function &kernel, const Launch &plain, const Launch &other) {
  // Tickets go to whichever element comes first.
  bool pushesRace = kernel.find(Role::VoutTickets) != nullptr;
  for (size_t i = 0; i < kernel.parameters.size(); ++i) {
    const ir::Variable &each = *kernel.parameters[i];
    if (!pushesRace || (each.role != Role::VoutItems && each.role != Role::VoutTickets))
      requireSame(each, plain.buffers[plain.bufferOf[i]], other.buffers[plain.bufferOf[i]]);
  }
}

std::string kindOf(const Schedule &schedule) {
  return cat(labelOf(schedule), schedule.jammed ? "+jam" : "",
             schedule.vector > 1 ? "+vector" : "");
}

/// Zero if the text is no number.
int numberIn(std::string_view text) {
  int number = 0;
  return std::from_chars(text.begin(), text.end(), number).ptr == text.end() ? number : 0;
}

} // namespace

Options::Options(int argc, char **argv, const char *usage)
    : first(argc > 3 ? numberIn(argv[1]) : 0), count(argc > 3 ? numberIn(argv[2]) : 0),
      schedules(argc > 3 ? numberIn(argv[3]) : 0), folder(argc > 4 ? argv[4] : "") {
  if (argc > 5 || first < 1 || count < 1 || schedules < 1) {
    std::fputs(usage, stderr);
    std::exit(2);
  }
}

void Tally::compare(int seed, const ir::Kernel &kernel, const fuzz::Sketch &sketch, int schedules,
                    const ChooseTarget &chooseTarget, const Device &device) {
  for (const ir::Kernel &part : kernel.parts)
    compare(seed, part, sketch, schedules, chooseTarget, device);
  if (!kernel.parts.empty())
    return;
  ++kernels;
  fuzz::Dice dice(seed);
  Plan plan;
  try {
    Prospects prospects(kernel);
    Launch launch = randomLaunch(dice, kernel, sketch);
    Target target = chooseTarget(dice);
    Launch plain =
        run(kernel, launch, plan = plainPlan(kernel, launch.work, target), target, device);
    for (int i = 0; i < schedules; ++i) {
      target = chooseTarget(dice);
      plan = randomPlan(dice, kernel, prospects, launch.work, target);
      requireSame(*kernel.function, plain, run(kernel, launch, plan, target, device));
      ++agreed;
      std::set<std::string> seen;
      for (const Step &step : plan.steps)
        kinds[kindOf(step.schedule)] += seen.insert(kindOf(step.schedule)).second;
    }
  } catch (const std::exception &error) {
    ++failed;
    std::printf("seed %d: %s\n", seed, error.what());
    std::set<Schedule> shown;
    for (const Step &step : plan.steps)
      if (shown.insert(step.schedule).second)
        std::fputs(print(step.schedule).c_str(), stdout);
    std::fflush(stdout);
  }
}

int Tally::finish() const {
  for (const auto &[kind, count] : kinds)
    std::printf("%8d %s\n", count, kind.c_str());
  std::printf("%d kernels; %d schedules agreed with the plain form, and %d failed\n", kernels,
              agreed, failed);
  return failed == 0 ? 0 : 1;
}

} // namespace brcc::testing
