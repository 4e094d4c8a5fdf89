#include "ir/module/Values.h"
#include "ir/module/Module.h"
#include "support/Text.h"

#include <msgpack.hpp>

namespace brcc::ir {
namespace {

/// Takes one number or one text. It turns containers away before they can claim any memory.
struct Visitor : msgpack::null_visitor {
  std::optional<uint64_t> number;
  std::optional<std::string_view> text;

  // NOLINTBEGIN(bugprone-derived-method-shadowing-base-method): msgpack finds them by name.
  bool visit_positive_integer(uint64_t value) {
    number = value;
    return true;
  }
  bool visit_str(const char *data, uint32_t size) {
    text.emplace(data, size);
    return true;
  }
  // NOLINTEND(bugprone-derived-method-shadowing-base-method)
  static bool start_array(uint32_t) { return false; }
  static bool start_map(uint32_t) { return false; }
};

Visitor take(std::string_view bytes, size_t &next) {
  Visitor visitor;
  requireOfModule(next < bytes.size(), "it ends early");
  msgpack::parse(bytes.data(), bytes.size(), next, visitor);
  return visitor;
}

} // namespace

void ValueWriter::whole(uint64_t value) { msgpack::packer(*this).pack_uint64(value); }

void ValueWriter::text(std::string_view value) {
  msgpack::packer(*this).pack_str(value.size()).pack_str_body(value.data(), value.size());
}

void requireOfModule(bool holds, std::string_view otherwise) {
  if (!holds)
    throw BadModule(cat("it is damaged: ", otherwise));
}

uint64_t Values::number(uint64_t highest) {
  std::optional<uint64_t> value = take(bytes, next).number;
  requireOfModule(value && *value <= highest, "a number is missing or too large");
  return *value;
}

uint64_t Values::below(uint64_t size) {
  uint64_t value = number();
  requireOfModule(value < size, "it refers to something that it lacks");
  return value;
}

std::string_view Values::text() {
  std::optional<std::string_view> value = take(bytes, next).text;
  requireOfModule(value.has_value(), "a text is missing");
  return *value;
}

} // namespace brcc::ir
