// BRT_CHECK, printf and assert.
#include "process.h"

TEST_SUITE_BEGIN("check");

TEST_CASE("a clean run says what was checked, and a clamped gather is only a note") {
  for (const std::string &backEnd : bothBackEnds) {
    RUN(run, "clamps", {backEnd, "BRT_CHECK=1"});
    CHECK(run.status == 0);
    CHECK(run.out == "5 5 5 6 \n");
    CHECK(run.lines(R"(scenarios.br:10:\d+: note: kernel 'shifted'.* -2 to -1 \(2 times\))") == 1);
    CHECK(run.lines("no errors in 1 launch; checked indices") == 1);
    CHECK(run.lines(".") == 2);
  }
}

TEST_CASE("each mistake gets one line, with its place, element and values") {
  for (const std::string &backEnd : bothBackEnds) {
    RUN(run, "mistakes", {backEnd, "BRT_CHECK=1"});
    CHECK(run.status == 1);
    CHECK(run.lines(R"(:19:\d+: error: kernel 'faulty', element \[3\]: index 7 is outside )"
                    R"('digits', whose extent is 3)") == 1);
    CHECK(run.lines(R"(:20:\d+: error: kernel 'faulty', element \[1\]: .* 60 by zero)") == 1);
    CHECK(run.lines(R"('spread', element \[1\]: index 9 is outside 'r'.* dropped)") == 1);
    CHECK(run.lines(R"('spread', element \[[02]\]: two elements scatter to place 2 of 'r')") == 1);
    CHECK(run.lines(R"('root', element \[1\]: 'sqrt' made a NaN from -9)") == 1);
    CHECK(run.lines(R"('twice' reads 'a' from a stream \(int<4>\) that was never written)") == 1);
    CHECK(run.lines("6 errors, met 8 times in 5 launches") == 1);
    CHECK(run.lines(".") == 7);

    RUN(unchecked, "mistakes", {backEnd});
    CHECK(unchecked.status == 0);
    CHECK(unchecked.err.empty());
  }
}

TEST_CASE("an endless loop is stopped") {
  for (const std::string &backEnd : bothBackEnds) {
    RUN(run, "endless", {backEnd, "BRT_CHECK=1", "BRT_CHECK_TURNS=5000"});
    CHECK(run.status == 1);
    CHECK(run.out.empty());
    CHECK(run.lines(R"(:26:\d+: error: kernel 'countdown', element \[1\]:.* 5000 turns)") == 1);
  }
}

TEST_CASE("printf keeps the order of elements, and a failed assert is an error") {
  for (const std::string &backEnd : bothBackEnds) {
    RUN(run, "printing", {backEnd});
    CHECK(run.status == 1);
    CHECK(run.out == "0:  0.00 a 0%\n1:  0.25 b 0xffffffff%\n2:  0.50 c 0xfffffffe%\n"
                     "between\n"
                     "1:  0.25 b 0xffffffff%\n1:  0.25 b 0xffffffff%\n"
                     "5:  1.25 f 0xfffffffb%\n1:  0.25 b 0xffffffff%\n");
    CHECK(run.lines(R"('chatty'.*:35:\d+: element \[2\]: assertion 'a < 3' failed)") == 1);
  }
}

TEST_SUITE_END();
