// The library's operations on distributed regions, as Backend describes them.
#pragma once

#include "ranks/launcher.h"

namespace brook::detail::ranks {

unsigned scanSharedCounts(const Context &context, const Region &counts);
Region sharedSequence(const Context &context, Word count);
Pairs compactShared(const Context &context, const Pairs &pairs, abi::Scalar keyType);
Pairs sortShared(const Context &context, const Pairs &pairs, abi::Scalar keyType);
Pairs foldSharedRuns(Launcher &launcher, const KeyedFold &fold);

/// Each rank's elements of keys and values, which it makes rows of.
class LocalPairs {
public:
  LocalPairs(const Context &context, const Pairs &pairs, const char *operation);

  /// Dense regions. Without elements they have no buffers.
  Pairs read(const Spans &elements) const;
  /// The ranks' results one after the other, or if they all have the whole, just that.
  Pairs joined(const Pairs &own, bool hasKeys) const;

  const Pairs whole;
  /// All ranks take all elements.
  const bool areAlike;
  const Spans held;

private:
  const Context &context_;
  const char *operation_;
};

} // namespace brook::detail::ranks
