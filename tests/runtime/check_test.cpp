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

TEST_CASE("a legal launch that was probably not meant gets one warning") {
  for (const std::string &backEnd : bothBackEnds) {
    RUN(run, "legal_slips", {backEnd, "BRT_CHECK=1"});
    CHECK(run.status == 0);
    CHECK(run.lines("warning: kernel 'cell_ends'.* covers the 2 elements .* not the 6 ") == 1);
    CHECK(run.lines("warning: kernel 'divide'.*'count'.* declare it <3, 1>") == 1);
    CHECK(run.lines(".") == 3);
    RUN(unchecked, "legal_slips", {backEnd});
    CHECK(unchecked.err.empty());
  }
}

TEST_CASE("host memory of another type is reported, and a short array is not overrun") {
  for (const std::string &backEnd : bothBackEnds) {
    RUN(run, "wrong_memory", {backEnd, "BRT_CHECK=1"});
    CHECK(run.status == 1);
    CHECK(run.out.empty());
    CHECK(run.lines("streamRead of the stream float<4> is given memory of type double") == 1);
    CHECK(run.lines("float<4000> needs 16000 bytes, but is given only 16") == 1);
    CHECK(run.lines("Sanitizer|streamWrite of the stream float<4>") == 0);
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
