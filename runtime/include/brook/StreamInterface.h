// Stanford's low-level view of a stream: what `s->` reaches. Extents run slowest first here.
#ifndef BROOK_STREAM_INTERFACE_H
#define BROOK_STREAM_INTERFACE_H

#include "VectorDataType.h"

namespace brook {

/// One field of an element. A list of them ends with __BRTNONE.
enum StreamType : int {
  __BRTNONE = -1,
  __BRTSTREAM,
  __BRTFLOAT,
  __BRTFLOAT2,
  __BRTFLOAT3,
  __BRTFLOAT4,
  __BRTFIXED,
  __BRTFIXED2,
  __BRTFIXED3,
  __BRTFIXED4,
  __BRTSHORTFIXED,
  __BRTSHORTFIXED2,
  __BRTSHORTFIXED3,
  __BRTSHORTFIXED4,
  __BRTDOUBLE,
  __BRTDOUBLE2,
  __BRTCHAR,
  __BRTCHAR2,
  __BRTCHAR3,
  __BRTCHAR4,
  __BRTINT,
};

namespace detail {
/// Also gives values to the types that the enumeration does not name.
StreamType fieldTypeOf(const abi::ElementType &type);
} // namespace detail

template <class T> const StreamType *getStreamType(T * /*unused*/ = nullptr) {
  static const StreamType fields[] = {detail::fieldTypeOf(detail::ElementOf<T>::type), __BRTNONE};
  return fields;
}

unsigned getElementSize(StreamType type);

class StreamInterface {
public:
  enum USAGEFLAGS { NONE = 0, READ = 1, WRITE = 2, READWRITE = 3 };

  StreamInterface(const StreamInterface &) = delete;
  StreamInterface &operator=(const StreamInterface &) = delete;

  void acquireReference();
  void releaseReference();

  void Read(const void *source);
  void Write(void *destination);
  /// A copy of the elements on the host. releaseData(WRITE) stores it back.
  void *getData(unsigned flags);
  void releaseData(unsigned flags);
  void readItem(void *destination, const unsigned *index);

  unsigned getDimension() const;
  const unsigned *getExtents() const;
  const unsigned *getDomainMin() const;
  const unsigned *getDomainMax() const { return getExtents(); }
  unsigned getTotalSize() const;
  unsigned getElementSize() const;
  /// A struct counts as one field.
  unsigned getFieldCount() const { return 1; }
  StreamType getIndexedFieldType(unsigned field) const;

  // These need Direct3D or OpenGL, and are refused.
  void *getIndexedFieldRenderData(unsigned field);
  void synchronizeRenderData();

protected:
  StreamInterface() = default;
  ~StreamInterface() = default;
};

} // namespace brook

#endif
