// A device that passes its work on to another. It chooses whether calls are fused, fills new
// buffers with noise, and fails when it is told to.
#pragma once

#include "base/backend.h"
#include "generator/dice.h"

namespace sequences {

using namespace brook::detail;

/// What goes wrong during one sequence.
struct Sabotage {
  /// This kernel always fails, alone or fused.
  std::string kernel;
  /// The chances in a hundred that a fused launch fails before it starts, that it fails once it has
  /// run, and that there is no room for a buffer.
  int refusal = 0, lateFailure = 0, shortage = 0;

  /// Calls that would succeed one by one may then fail.
  bool failsMore() const { return lateFailure + shortage > 0; }
  bool fails() const { return failsMore() || !kernel.empty(); }
};

/// Each injected failure says this.
constexpr const char *injected = "injected";

class Proxy final : public Backend {
public:
  /// Which kernels run in the interpreter.
  enum class Interprets { None, Fused, All };

  /// Without a target, calls are not fused.
  Proxy(Backend &inner, std::optional<brcc::Target> target, Interprets interprets)
      : inner_(inner), target_(target), interprets_(interprets) {}

  /// Call it only while no call waits.
  void startSequence(unsigned seed, const Sabotage &sabotage);

  std::string name() const override { return inner_.name(); }
  const brcc::Target *fusionTarget() const override { return target_ ? &*target_ : nullptr; }
  std::shared_ptr<Buffer> allocate(Word bytes) override;
  void zero(Buffer &buffer, Word bytes) override;
  void upload(const Region &destination, const void *source) override;
  void download(const Region &source, void *destination, Wait wait) override;
  void copy(const Region &destination, const Region &source) override;
  void fill(const Region &destination, const Bytes &element) override;
  Log run(const Launch &launch, const Mode &mode) override;
  unsigned scanCounts(const Region &counts) override;
  Region sequence(Word count) override;
  Pairs sort(const Pairs &pairs, brook::abi::Scalar keyType) override;
  Pairs compact(const Pairs &pairs, brook::abi::Scalar keyType) override;
  FoldedRuns foldRuns(const KeyedFold &fold, const Mode &mode) override;
  std::unique_ptr<Fence> fence() override { return inner_.fence(); }
  void finish() override { inner_.finish(); }

  /// The fused launches of each kind.
  std::map<std::string, int> fused() const;

private:
  Region wrapped(Region region);
  bool chance(int percent);
  void interpret(const Launch &launch);

  Backend &inner_;
  const std::optional<brcc::Target> target_;
  const Interprets interprets_;
  /// The queue's own thread comes here too.
  mutable std::mutex mutex_;
  fuzz::Dice dice_{0};
  Sabotage sabotage_;
  std::map<std::string, int> fused_;
};

} // namespace sequences
