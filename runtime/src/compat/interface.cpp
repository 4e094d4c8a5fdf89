// Stanford's low-level interface to a stream, and its lists of field types.
#include "stream/state.h"

#include <brook/brt.hpp>

#include <algorithm>
#include <climits>

namespace brook {

using namespace detail;

namespace {

template <class... Types> constexpr std::array typeList{ElementOf<Types>::type...};

/// A StreamType is one more than its place here. The enumeration names the first 19.
constexpr const auto &fieldTypes =
    typeList<float, float2, float3, float4, fixed, fixed2, fixed3, fixed4, shortfixed, shortfixed2,
             shortfixed3, shortfixed4, double, double2, char, char2, char3, char4, int, int2, int3,
             int4, double3, double4, uchar, uchar2, uchar3, uchar4, short, short2, short3, short4,
             ushort, ushort2, ushort3, ushort4, uint, uint2, uint3, uint4, long, long2, long3,
             long4, ulong, ulong2, ulong3, ulong4>;
/// A struct's StreamType is its size more than this.
constexpr int structField = 0x100;

abi::ElementType structOfSize(unsigned size) {
  return {"struct", abi::Scalar::Struct, 1, size, {}};
}

abi::ElementType typeOfField(StreamType field) {
  if (field > structField)
    return structOfSize(field - structField);
  if (field < 1 || field > static_cast<int>(fieldTypes.size()))
    fatal(text(static_cast<int>(field), " is not a StreamType"));
  return fieldTypes[field - 1];
}

/// Lays the fields out as a C compiler would.
abi::ElementType typeOfFields(const StreamType *fields) {
  if (!fields || fields[0] == __BRTNONE)
    fatal("cannot create a stream whose list of field types is empty");
  if (fields[1] == __BRTNONE)
    return typeOfField(fields[0]);
  Word size = 0;
  Word widest = 1;
  for (; *fields != __BRTNONE; ++fields) {
    const abi::ElementType type = typeOfField(*fields);
    const Word alignment = Component{type.scalar, 0}.size();
    size = roundUp(size, alignment) + type.size;
    widest = std::max(widest, alignment);
  }
  return structOfSize(roundUp(size, widest));
}

StreamState &self(StreamInterface *interface) { return *static_cast<StreamState *>(interface); }
const StreamState &self(const StreamInterface *interface) {
  return *static_cast<const StreamState *>(interface);
}

unsigned narrow(Word count) {
  if (count > UINT_MAX)
    fatal(text(count, " elements do not fit an unsigned int; use size() and extent()"));
  return count;
}

} // namespace

StreamType detail::fieldTypeOf(const abi::ElementType &type) {
  for (size_t i = 0; i < fieldTypes.size(); ++i)
    if (sameType(fieldTypes[i], type))
      return static_cast<StreamType>(i + 1);
  return static_cast<StreamType>(structField + type.size);
}

unsigned getElementSize(StreamType type) { return typeOfField(type).size; }

stream stream::fromFields(const StreamType *fields, const double *extents) {
  Extents list{};
  for (; extents[list.rank] != -1; ++list.rank)
    if (list.rank < 4)
      list.values[list.rank] = extents[list.rank];
  return {typeOfFields(fields), list};
}

stream::stream(const unsigned *extents, unsigned rank, const StreamType *fields,
               bool /*readOnly*/) {
  std::vector<double> list(extents, extents + rank);
  list.push_back(-1);
  *this = fromFields(fields, list.data());
}

void StreamInterface::acquireReference() {
  self(this).references.fetch_add(1, std::memory_order_relaxed);
}

void StreamInterface::releaseReference() {
  if (self(this).references.fetch_sub(1, std::memory_order_acq_rel) == 1)
    delete &self(this);
}

void StreamInterface::Read(const void *source) { stream(this).read(source, nullptr, {}); }
void StreamInterface::Write(void *destination) { stream(this).write(destination, nullptr, {}); }

void *StreamInterface::getData(unsigned /*flags*/) {
  StreamState &state = self(this);
  state.attempt(BR_ERROR_WRITE, "getData of the stream",
                [&] { state.hostCopy = downloaded(state.contents()); });
  return state.hostCopy.data();
}

void StreamInterface::releaseData(unsigned flags) {
  StreamState &state = self(this);
  if ((flags & WRITE) != 0 && state.hostCopy.size() == countOf(state.view) * state.type.size)
    Read(state.hostCopy.data());
  state.hostCopy = Bytes();
}

void StreamInterface::readItem(void *destination, const unsigned *index) {
  const StreamState &state = self(this);
  state.attempt(BR_ERROR_WRITE, "readItem of the stream", [&] {
    Shape position{};
    std::reverse_copy(index, index + state.rank, position.begin());
    for (unsigned axis = 0; axis < state.rank; ++axis)
      if (position[axis] >= state.view.extent[axis])
        fail("the index ", position[axis], " is out of range");
    const Region item = state.elements().contents(subView(state.view, position, oneElement));
    item.backend().download(item, destination, Wait::Yes);
  });
}

unsigned StreamInterface::getDimension() const { return self(this).rank; }

const unsigned *StreamInterface::getExtents() const {
  const StreamState &state = self(this);
  for (unsigned axis = 0; axis < state.rank; ++axis)
    state.slowestFirst[state.rank - 1 - axis] = narrow(state.view.extent[axis]);
  return state.slowestFirst.data();
}

const unsigned *StreamInterface::getDomainMin() const {
  static constexpr unsigned origin[4] = {};
  return origin;
}

unsigned StreamInterface::getTotalSize() const { return narrow(countOf(self(this).view)); }
unsigned StreamInterface::getElementSize() const { return self(this).type.size; }

StreamType StreamInterface::getIndexedFieldType(unsigned field) const {
  return field == 0 ? fieldTypeOf(self(this).type) : __BRTNONE;
}

void *StreamInterface::getIndexedFieldRenderData(unsigned /*field*/) {
  refuseGraphics("getIndexedFieldRenderData");
}

void StreamInterface::synchronizeRenderData() { refuseGraphics("synchronizeRenderData"); }

void detail::refuseGraphics(const char *feature) { fatal(needsGraphics(feature)); }

} // namespace brook
