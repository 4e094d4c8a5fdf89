// The message about a call that no instance of a kernel takes.
#include "brook/Instances.h"

#include "base/elements.h"
#include "base/error.h"
#include "support/Text.h"

#include <algorithm>
#include <cstring>
#include <span>

namespace brook::detail::instances {
namespace {

/// What each of the call's arguments makes of a template's parameter. Streams count before
/// constants, which convert.
std::vector<std::string> meaningsOf(const Wanted &wanted, std::span<const Passed> arguments) {
  if (wanted.type || wanted.hasValue)
    return {wanted.type ? wanted.type->name : text(wanted.value)};
  std::vector<std::string> meanings;
  for (const bool streams : {true, false}) {
    const auto add = [&](unsigned number, bool isInside) {
      if (number >= arguments.size() || !arguments[number].type ||
          arguments[number].isStream != streams)
        return;
      std::string name = arguments[number].type->name;
      if (const size_t open = name.find('<'); isInside)
        name = open == std::string::npos ? "" : name.substr(open + 1, name.size() - open - 2);
      if (!name.empty() && std::ranges::count(meanings, name) == 0)
        meanings.push_back(name);
    };
    for (const unsigned number : wanted.examples)
      add(number, false);
    // The host compiler spells what is inside in its own way.
    if (meanings.empty())
      for (const unsigned number : wanted.holders)
        add(number, true);
    if (!meanings.empty())
      return meanings;
  }
  return {wanted.fallback};
}

} // namespace

bool isExactly(const abi::ElementType &given, const abi::ElementType &wanted) {
  return sameType(given, wanted) &&
         (wanted.scalar == abi::Scalar::Struct ? given.name == wanted.name
                                               : isBool(given) == isBool(wanted));
}

void missing(const char *kernel, const char *made, std::initializer_list<Passed> arguments,
             std::initializer_list<Wanted> parameters) {
  std::vector<std::string> types, spelled;
  for (const Passed &each : arguments)
    types.push_back(text(each.type ? each.type->name : "?", each.isStream ? "<>" : ""));
  const std::string call = text('(', brcc::join(types), ')');
  for (const Wanted &wanted : parameters) {
    const std::vector<std::string> meanings = meaningsOf(wanted, arguments);
    if (meanings.size() > 1)
      fatal(text(kernel, ": its arguments ", call, " make '", wanted.name, "' both ", meanings[0],
                 " and ", meanings[1]));
    spelled.push_back(meanings[0]);
  }
  const std::string instance = text(kernel, '<', brcc::join(spelled), '>');
  const bool exists = std::string_view(made).find(instance.substr(std::strlen(kernel)) + '(') !=
                      std::string_view::npos;
  if (spelled.empty() || exists)
    fatal(text(kernel, ": nothing of this name takes ", call, "; there ",
               *made ? "are " : "is none", made));
  fatal(text(kernel, ": there is no instance for ", call, "; add 'template kernel ", instance,
             ";' after its definition"));
}

} // namespace brook::detail::instances
