// A call of a kernel, as the program made it.
#pragma once

#include "base/kernel.h"
#include "base/profile.h"
#include "stream/state.h"

namespace brook::detail {

class Call {
public:
  /// Without arguments, each is missing until `pass` gives it.
  explicit Call(const Kernel &kernel, const abi::Argument *arguments = nullptr);
  Call(Call &&) = default;
  ~Call();

  void pass(unsigned parameter, StreamState *stream) {
    arguments_[parameter] = {stream, nullptr, true};
  }
  /// Lets the call outlast its caller's arguments: it holds its streams, and copies its constants.
  void keepArguments();

  /// The stream passed for a parameter, or null.
  StreamState *stream(unsigned parameter) const { return arguments_[parameter].stream; }
  /// The constant, host array or host variable passed for a parameter, or null.
  const void *data(unsigned parameter) const { return arguments_[parameter].data; }
  Role role(unsigned parameter) const { return kernel.parameters[parameter].role; }
  unsigned size() const { return kernel.parameters.size(); }

  /// The first parameter that has a stream and whose role passes a test.
  template <class Test> std::optional<unsigned> firstStream(Test test) const {
    for (unsigned i = 0; i < size(); ++i)
      if (stream(i) && test(role(i)))
        return i;
    return std::nullopt;
  }

  /// "argument 'x' (float<4, 6>)"
  std::string describe(unsigned parameter) const;
  /// Whether a stream of floats is read with another number of components, as a texture could be.
  bool changesWidth(unsigned parameter) const;

  /// Throws unless each argument exists and has its parameter's type and rank.
  void checkArguments() const;
  /// The device of the first stream that it writes, or else of the first that it reads.
  Backend &backend() const;

  const Kernel &kernel;
  const profile::Place site = profile::currentPlace();

private:
  void checkArgument(unsigned index) const;

  struct Argument {
    StreamState *stream = nullptr;
    const void *data = nullptr;
    bool isHandle = false;
  };

  std::vector<Argument> arguments_;
  Bytes constants_;
  bool holdsStreams_ = false;
};

/// A call whose arguments are right, with the positions that it covers.
struct CheckedCall {
  /// Its caller needs a result, or a stream's new shape, before it goes on.
  bool isAwaited() const;

  Call call;
  Domain domain;
  /// As in Launch.
  Shape blocks{};
  std::optional<Scan> scan;
};

/// Throws unless the kernel is a reduction of that type with no other parameter.
void requireBinaryOperator(const Kernel &kernel, const abi::ElementType &type);

} // namespace brook::detail
