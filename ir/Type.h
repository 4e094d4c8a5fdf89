// The types of kernel values, and how they lie in memory.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace brcc::ir {

/// Char to Double are in order of conversion rank. Fixed and ShortFixed only store values. Index is
/// a signed integer wide enough for any position in the launch's streams.
enum class Scalar : uint8_t {
  Bool,
  Char,
  UChar,
  Short,
  UShort,
  Int,
  UInt,
  Long,
  ULong,
  Float,
  Double,
  Fixed,
  ShortFixed,
  Index
};

/// Those that the elements of a stream may have.
constexpr Scalar elementScalars[] = {
    Scalar::Char, Scalar::UChar, Scalar::Short, Scalar::UShort, Scalar::Int,   Scalar::UInt,
    Scalar::Long, Scalar::ULong, Scalar::Float, Scalar::Double, Scalar::Fixed, Scalar::ShortFixed};

const char *nameOf(Scalar scalar);
unsigned sizeOf(Scalar scalar);
bool isReal(Scalar scalar);
bool isFixed(Scalar scalar);
bool isSigned(Scalar scalar);
inline bool isInteger(Scalar scalar) { return !isReal(scalar) && !isFixed(scalar); }
Scalar integerOfSize(unsigned bytes, bool isSigned);
int64_t lowestOf(Scalar integer);
uint64_t highestOf(Scalar integer);

struct Record;

/// What the source calls a scalar type that the IR holds as a plain integer. Only the front end and
/// the host's stubs heed it, and a module does not keep it.
struct Nominal {
  /// A bool in memory is a uchar.
  enum class Kind : uint8_t { Enum, ScopedEnum, StoredBool };
  Kind kind;
  std::string name;
  /// How host code names it; empty if it cannot.
  std::string hostName;
};

struct Type {
  enum class Kind : uint8_t { Error, Void, Numeric, Record };

  Kind kind = Kind::Error;
  Scalar scalar = Scalar::Int;
  uint8_t width = 1;
  const Record *record = nullptr;
  /// Not empty for an array; the outermost dimension comes first.
  std::vector<uint32_t> extents;
  const Nominal *nominal = nullptr;

  Type() = default;
  Type(Scalar scalar, unsigned width = 1) : kind(Kind::Numeric), scalar(scalar), width(width) {}
  explicit Type(const Record &record) : kind(Kind::Record), record(&record) {}
  static Type none();

  bool operator==(const Type &other) const {
    return kind == other.kind && scalar == other.scalar && width == other.width &&
           record == other.record && extents == other.extents;
  }
  bool isError() const { return kind == Kind::Error; }
  bool isVoid() const { return kind == Kind::Void; }
  bool isArray() const { return !extents.empty(); }
  bool isNumeric() const { return kind == Kind::Numeric && !isArray(); }
  bool isRecord() const { return kind == Kind::Record && !isArray(); }
  bool isScalar() const { return isNumeric() && width == 1; }
  bool isVector() const { return isNumeric() && width > 1; }
  Type with(Scalar other) const { return {other, width}; }
  /// What indexing an array gives.
  Type element() const;
  /// The type without any of its array dimensions.
  Type base() const;
  uint64_t count() const;
  /// As the host's C compiler lays it out: a vector is a struct of scalars.
  uint64_t size() const;
  unsigned alignment() const;
  /// As OpenCL C lays it out in local and constant memory, where a vector is padded and aligned to
  /// a power of two.
  uint64_t sizeOnDevice() const;
  unsigned alignmentOnDevice() const;
  bool contains(Scalar wanted) const;
  /// Whether it is or holds a struct of several scalars that need not lie at a multiple of 4 bytes.
  /// A vector counts as a struct if it is `packed`, as on the host.
  bool isNarrowStruct(bool packed) const;
  /// Whether it is a struct with gaps on a device, or an array of such.
  bool isPadded() const;
  std::string name() const;
};

struct Field {
  std::string name;
  Type type;
  uint64_t offset = 0;
};

struct Record {
  std::string name;
  /// How host code names it; empty if it cannot.
  std::string hostName;
  std::vector<Field> fields;
  uint64_t size = 0;
  unsigned alignment = 1;
  /// Without the padding at its end.
  uint64_t endOnDevice = 0;
  unsigned alignmentOnDevice = 1;
  unsigned depth = 1;
  /// A bit for each Scalar that occurs in it.
  unsigned scalars = 0;
  /// brcc made it, and chose its name.
  bool synthetic = false;
  bool hasVectors = false;
  bool hasNarrowStructs = false;
  /// The bytes of its scalars.
  uint64_t payload = 0;

  void add(std::string fieldName, Type type);
};

/// One scalar member of a type. Inside arrays it stands for that member of every array element.
struct Leaf {
  struct Repeat {
    uint32_t count;
    uint64_t stride;
  };
  std::string path;
  Scalar scalar;
  uint64_t offset;
  std::vector<Repeat> repeats;

  uint64_t count() const;
  uint64_t offsetOf(uint64_t repetition) const;
};

std::vector<Leaf> leavesOf(const Type &type);

struct ScalarAt {
  Scalar scalar;
  uint64_t offset;

  bool operator==(const ScalarAt &) const = default;
};

/// In the order of memory.
std::vector<ScalarAt> scalarsOf(const Type &type);

inline uint64_t roundUp(uint64_t value, uint64_t step) { return (value + step - 1) / step * step; }

} // namespace brcc::ir
