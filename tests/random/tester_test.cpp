// The tester itself: it must notice a difference, and shrink it.
#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN
#include <doctest/doctest.h>

#include "cxx/functions.h"
#include "runner/judge.h"
#include "runner/shrink.h"

using namespace fuzz;

TEST_CASE("a kernel depends only on its number") {
  CHECK(render(generateTest(7)) == render(generateTest(7)));
  CHECK(render(generateTest(7)) != render(generateTest(8)));
}

TEST_CASE("a difference names the first element") {
  const Outcome reference{"s[0] = 01\ns[1] = 02\ns[2] = 03\n"};
  CHECK_FALSE(difference(1, "mode", reference, reference));
  CHECK(difference(1, "mode", reference, {"s[0] = 01\ns[1] = 12\ns[2] = 04\n"}).value().detail ==
        "reference: s[1] = 02\nOpenCL:    s[1] = 12\n");
  CHECK(difference(1, "mode", reference, {}));
}

TEST_CASE("a last bit is a difference") {
  CHECK(difference(1, "mode", {"s[0] = 3f800000\n"}, {"s[0] = 3f800001\n"}));
}

TEST_CASE("the kernels hold each kind of construct") {
  std::string all;
  for (int number = 1; number <= 100; number++)
    all += flatten(generateTest(number));
  for (const char *part :
       {"fillRanges(", "[links", "sin(", "pow(", "push(pushed", "push(first", "atomicMax(",
        ".domain(", "for (uint ", "fillOffsets(", "indexof(origin)"})
    CHECK_MESSAGE(all.find(part) != std::string::npos, std::string(part));
}

TEST_CASE("the plain functions hold each kind of construct") {
  std::string all;
  for (int number = 1; number <= 30; number++)
    all += flatten(cxx::generateFunctions(number));
  for (const char *part :
       {"if constexpr", "using namespace w", "::Key())", "friend ", "enum class", "std::array<",
        "template <> struct", "cross(", "::Box(", ".change(", "template <class T> kernel"})
    CHECK_MESSAGE(all.find(part) != std::string::npos, std::string(part));
}

TEST_CASE("a crash is laid on the test that was running") {
  std::map<int, Outcome> outcomes;
  CHECK(parseRun({139, "begin 4\ns[0] = 01\nend\nbegin 5\n", ""}, outcomes) == 5);
  CHECK(outcomes[4].values == "s[0] = 01\n");
  CHECK_FALSE(difference(4, "mode", outcomes[4], outcomes[4]));
  CHECK(difference(5, "mode", {}, outcomes[5]).value().symptom == "status 139: ");
}

TEST_CASE("shrinking keeps the fault and little else") {
  auto hasFault = [](const Node &test) {
    return flatten(test).find("mul_hi") != std::string::npos;
  };
  int shrunk = 0;
  for (int number = 1; number <= 40; number++) {
    Node test = generateTest(number);
    if (!hasFault(test))
      continue;
    shrink(test, hasFault);
    CAPTURE(render(test));
    CHECK(hasFault(test));
    CHECK(flatten(test).size() < 400);
    shrunk++;
  }
  CHECK(shrunk > 3);
}
