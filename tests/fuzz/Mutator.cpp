#include "tests/fuzz/Mutator.h"
#include "ir/Intrinsics.h"

#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <random>

namespace brcc::fuzz {
namespace {

using Tokens = std::vector<std::string_view>;

Tokens wordsOf(llvm::StringRef text) {
  auto words = llvm::split(text, ' ');
  return {words.begin(), words.end()};
}

/// Tokens that can often stand for one another.
const std::vector<Tokens> &families() {
  static const std::vector<Tokens> all = [] {
    std::vector<Tokens> lists;
    for (const char *words :
         {"float float2 float3 float4 double double2 double3 int int2 int3 int4 uint uint4 char "
          "uchar uchar3 short ushort2 long ulong long3 bool bool2 fixed fixed4 void unsigned half",
          "out reduce iter vout const static shared kernel typedef extern struct enum inline",
          "+ - * / % << >> & | ^ < <= > >= == != && || ,", "= += -= *= /= %= <<= >>= &= |= ^=",
          "++ -- ! ~ sizeof indexof", "if while for switch else do case default",
          "break continue return goto", "( ) [ ] { } ; : ? . -> :: <> [] # ## \n \\",
          "0 1 2 3 64 0u 1L 0.5 1.0f 1e38 1e400 2147483647 2147483648 0xffffffff 'a' true INT_MIN "
          "9223372036854775807 18446744073709551615u NAN M_PI",
          "x y z w xy zyx xxxx wzyx rgb",
          "local global constant private class new this main read_only NULL uniform brook std t "
          "image2d_t barrier get_global_id _ $ \u00e9 template operator errno M_PI_F",
          "auto decltype typename class constexpr using namespace friend explicit static_cast & &&",
          "T U N Vec Body sim std this operator",
          "instance instanceInGroup syncGroup push atomicAdd atomicMin sincos assert printf"})
      lists.push_back(wordsOf(words));
    lists.emplace_back();
    for (const ir::Intrinsic &intrinsic : ir::intrinsics())
      lists.back().push_back(intrinsic.name);
    return lists;
  }();
  return all;
}

bool isWordPart(char c) { return llvm::isAlnum(c) || c == '_'; }

size_t lengthOfToken(std::string_view text) {
  size_t length = 1;
  if (text[0] == '"' || text[0] == '\'')
    return std::min(text.find(text[0], 1), text.size() - 1) + 1;
  if (isWordPart(text[0])) {
    while (length < text.size() &&
           (isWordPart(text[length]) || (text[length] == '.' && llvm::isDigit(text[0]))))
      ++length;
    return length;
  }
  static const Tokens symbols =
      wordsOf("<<= >>= << >> <= >= == != && || += -= *= /= %= &= |= ^= ++ -- -> :: ## // /* */");
  for (std::string_view symbol : symbols)
    if (text.starts_with(symbol))
      return symbol.size();
  return 1;
}

Tokens tokensOf(std::string_view text) {
  Tokens tokens;
  for (size_t length = 0; !text.empty(); text.remove_prefix(length))
    if (length = lengthOfToken(text); text[0] != ' ')
      tokens.push_back(text.substr(0, length));
  return tokens;
}

class Mutator {
public:
  Mutator(std::string_view program, std::string_view other, unsigned seed)
      : tokens(tokensOf(program)), donor(tokensOf(other)), random(seed) {}

  std::string run(unsigned mostEdits) {
    for (size_t count = 1 + below(mostEdits); count > 0 && !tokens.empty() && !donor.empty();
         --count)
      step();
    std::string text;
    for (size_t i = 0; i < tokens.size(); ++i) {
      // A macro's parameters follow its name without a space.
      if (i > 0 && tokens[i] != "(" && tokens[i - 1] != "\n")
        text += ' ';
      text += tokens[i];
    }
    return text;
  }

private:
  size_t below(size_t count) { return random() % count; }
  template <class List> const auto &oneOf(const List &list) { return list[below(list.size())]; }

  /// A run of tokens with balanced brackets.
  Tokens phraseAt(const Tokens &from, size_t first) {
    Tokens phrase;
    int depth = 0;
    for (size_t i = first, least = 1 + below(6); i < from.size(); ++i) {
      depth += from[i].find_first_of("([{") == 0;
      depth -= from[i].find_first_of(")]}") == 0;
      if (depth < 0)
        break;
      phrase.push_back(from[i]);
      if (depth == 0 && phrase.size() >= least)
        break;
    }
    return phrase;
  }

  std::string_view relativeOf(std::string_view token) {
    for (const Tokens &family : families())
      if (std::ranges::count(family, token) > 0)
        return oneOf(family);
    std::string_view other = oneOf(tokens);
    for (int tries = 0; tries < 8 && !isWordPart(other[0]); ++tries)
      other = oneOf(tokens);
    return other;
  }

  void step() {
    size_t index = below(tokens.size());
    auto place = tokens.begin() + index;
    switch (below(10)) {
    case 0: tokens.erase(place); break;
    case 1: tokens.insert(place, oneOf(oneOf(families()))); break;
    case 2: std::swap(*place, tokens[below(tokens.size())]); break;
    case 3: tokens.erase(place, place + phraseAt(tokens, index).size()); break;
    case 4: {
      Tokens phrase = phraseAt(donor, below(donor.size()));
      tokens.insert(below(2) ? place : tokens.erase(place), phrase.begin(), phrase.end());
      break;
    }
    case 5: {
      std::string_view old = *place;
      std::ranges::replace(tokens, old, below(2) ? relativeOf(old) : oneOf(oneOf(families())));
      break;
    }
    default: *place = relativeOf(*place);
    }
  }

  Tokens tokens, donor;
  std::minstd_rand random;
};

} // namespace

std::string mutate(std::string_view program, std::string_view other, unsigned seed,
                   unsigned mostEdits) {
  return Mutator(program, other, seed).run(mostEdits);
}

} // namespace brcc::fuzz
