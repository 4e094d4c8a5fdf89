// The host side of one test: streams, their contents, the call, and what is printed.
#pragma once

#include "generator/types.h"

#include <map>

namespace fuzz {

/// Extents, slowest first.
using Shape = std::vector<int>;

int elementsIn(const Shape &shape);
/// Odd sizes, and sizes next to the widths of vectors and groups.
Shape randomShape(Dice &dice, int rank, int limit);

struct Stream {
  std::string name;
  Type type;
  Shape shape;
};

/// What it takes to launch a test's kernel without its host function.
struct Sketch {
  /// A stream that must hold places among `count`.
  struct Places {
    /// Any places; pairs of a start and an end; or places that never fall.
    enum class Kind { Indices, Ranges, Offsets };

    Kind kind;
    int count;
  };

  /// The kernel, and all that it uses.
  Node kernel;
  /// The elements own their places in the scatters only within this shape.
  Shape shape;
  /// The kernel was written for this very shape.
  bool isExact = false;
  bool hasFiniteFloats = false;

  // By parameter, where not any will do.
  std::map<std::string, Places> places;
  std::map<std::string, Shape> extents;
  std::map<std::string, int> numbers;
};

class Launch {
public:
  Launch(Dice &dice, Sketch &sketch) : dice(dice), sketch(sketch) {}

  /// Which floats fill new streams: a `Floats` of host.h.
  std::string floats = "AnyFloats";

  /// A filled stream of this shape or, if `roomy`, a larger one.
  Stream stream(const Type &type, Shape shape, bool roomy);
  /// The stream itself if it has this shape, or else a view somewhere within it.
  Node view(const Stream &stream, const Shape &shape);
  /// A stream that a function of host.h fills with places among `count`.
  Stream places(const Type &type, const Shape &shape, const char *filler, int count);
  /// A filled host variable.
  void variable(const Field &field);
  void show(const Stream &stream);
  void showSorted(const Stream &stream);
  void show(const Field &variable);
  void pass(const std::string &name, const Node &parameter, const Node &argument);

  /// The declarations, the kernel, whose parameters come in random order, and a host function that
  /// runs it.
  Node finish(const Node &declarations, const char *keyword, int number, const Node &body);

private:
  Dice &dice;
  Sketch &sketch;
  std::map<std::string, Sketch::Places> placesByStream;
  Node before = list(""), after = list("");
  std::vector<std::pair<Node, Node>> passed;
};

} // namespace fuzz
