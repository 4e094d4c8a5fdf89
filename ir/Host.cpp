#include "ir/Host.h"

#include <unordered_set>

namespace brcc::ir {

bool isReservedInCxx(std::string_view name) {
  static const std::unordered_set<std::string_view> words = {
      "alignas",      "alignof",       "and",         "and_eq",     "asm",
      "bitand",       "bitor",         "bool",        "catch",      "char8_t",
      "char16_t",     "char32_t",      "class",       "co_await",   "co_return",
      "co_yield",     "compl",         "concept",     "const_cast", "consteval",
      "constexpr",    "constinit",     "decltype",    "delete",     "dynamic_cast",
      "explicit",     "export",        "false",       "friend",     "i386",
      "linux",        "mutable",       "namespace",   "new",        "noexcept",
      "not",          "not_eq",        "nullptr",     "operator",   "or",
      "or_eq",        "private",       "protected",   "public",     "reinterpret_cast",
      "requires",     "static_assert", "static_cast", "template",   "this",
      "thread_local", "throw",         "true",        "try",        "typeid",
      "typename",     "typeof",        "unix",        "using",      "virtual",
      "wchar_t",      "xor",           "xor_eq",      "NDEBUG"};
  return words.contains(name);
}

bool isAlwaysTaken(std::string_view name) {
  // No function can overload these types, variables and macros of the headers that host code gets.
  static const std::unordered_set<std::string_view> library = {
      "main",    "std",    "brook",  "assert", "alloca",   "offsetof", "errno",
      "signgam", "stdin",  "stdout", "stderr", "daylight", "timezone", "tzname",
      "uchar",   "ushort", "uint",   "ulong",  "size_t",   "time_t",   "clock_t",
      "va_list", "FILE",   "EOF",    "NULL",   "NAN",      "INFINITY"};
  return isReservedInCxx(name) || library.contains(name);
}

bool isLibraryFunction(std::string_view name) {
  static const std::unordered_set<std::string_view> names = {
      "sum",        "minimum",    "maximum",  "argmax",   "reduceByKey", "inclusiveScanByKey",
      "lowerBound", "distribute", "thisRank", "rankCount"};
  return names.contains(name);
}

} // namespace brcc::ir
