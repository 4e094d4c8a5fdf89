#include "frontend/sema/OrderedUses.h"

#include <algorithm>

namespace brcc {

OrderedUses::OrderedUses(const Source &source) : source(source) {
  std::vector<uint32_t> outsideCalls;
  for (uint32_t i = 1; i < source.size(); ++i) {
    if (source[i].isOneOf("streamScatterOp", "streamGatherOp") && source[i + 1] == "(") {
      i = source.closerOf(i + 1);
      otherMentions.try_emplace(source[i - 1].text);
    } else {
      outsideCalls.push_back(i);
    }
  }
  for (uint32_t token : outsideCalls)
    if (auto operation = otherMentions.find(source[token].text); operation != otherMentions.end())
      operation->second.push_back(token);
}

bool OrderedUses::onlyRunsInOrder(uint32_t name) const {
  auto operation = otherMentions.find(source[name].text);
  return operation != otherMentions.end() &&
         std::ranges::all_of(operation->second, [&](uint32_t token) { return token == name; });
}

} // namespace brcc
