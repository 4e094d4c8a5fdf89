// Which of a kernel's constants decide how often its loops turn.
#pragma once

#include "ir/IR.h"

#include <map>
#include <unordered_set>

namespace brcc {

class LoopBounds {
public:
  /// A scalar constant that flows into the start, bound or step of a loop.
  struct Parameter {
    unsigned number;
    ir::Scalar scalar;

    /// Its value, if that is a whole number.
    std::optional<int64_t> valueAt(const void *bytes) const;
  };

  explicit LoopBounds(const ir::Function &kernel);

  const std::vector<Parameter> &parameters() const { return constants; }
  /// Whether a variable of the kernel or of its callees flows into a loop's test.
  bool dependOn(const ir::Variable *variable) const { return sources.contains(variable); }

  /// `bytesOf` finds a parameter's argument by its number.
  template <class BytesOf> std::map<unsigned, int64_t> valuesOf(const BytesOf &bytesOf) const {
    std::map<unsigned, int64_t> values;
    for (const Parameter &each : constants)
      if (std::optional<int64_t> value = each.valueAt(bytesOf(each.number)))
        values.emplace(each.number, *value);
    return values;
  }

private:
  std::vector<Parameter> constants;
  std::unordered_set<const ir::Variable *> sources;
};

} // namespace brcc
