// Peers in hand-written OpenCL, on a context of their own.
#pragma once

#include "trial.h"

#include <CL/cl.h>

namespace bench::opencl {

struct Device {
  std::string name;
  bool isGpu;
  int units;
};

/// Opens the first GPU of any platform, or else the first CPU. Comes before all else here.
void open(bool allowGpu);
void close();
const Device &device();
cl_command_queue queue();

using Buffer = std::shared_ptr<_cl_mem>;
Buffer allocate(size_t bytes);
void write(const Buffer &to, const void *from, size_t bytes);
void read(void *to, const Buffer &from, size_t bytes);
void finish();

template <class T> Buffer upload(const Array<T> &array) {
  Buffer buffer = allocate(array.bytes());
  write(buffer, array.data(), array.bytes());
  return buffer;
}

using Program = std::shared_ptr<_cl_program>;
/// With IEEE division and square root, as in Brook.
Program build(const std::string &source);

struct Range {
  std::vector<size_t> global;
  std::vector<size_t> local; ///< empty to let the driver choose

  Range(int count) : global{size_t(count)} {}
  Range(int columns, int rows) : global{size_t(columns), size_t(rows)} {}
  static Range groups(int count, int size) {
    Range range(count * size);
    range.local = {size_t(size)};
    return range;
  }
};

/// A kernel with its arguments set, so that running it is a bare clEnqueueNDRangeKernel.
class Launch {
public:
  template <class... Arguments>
  Launch(const Program &program, const char *name, Range range, const Arguments &...arguments)
      : kernel(createKernel(program, name)), range(std::move(range)) {
    cl_uint index = 0;
    (set(index++, arguments), ...);
  }

  void enqueue() const;

private:
  static std::shared_ptr<_cl_kernel> createKernel(const Program &program, const char *name);
  void set(cl_uint index, const Buffer &buffer);
  void set(cl_uint index, int value);
  void set(cl_uint index, float value);
  template <class T> void set(cl_uint index, const Array<T> &array) { set(index, upload(array)); }

  std::shared_ptr<_cl_kernel> kernel;
  Range range;
  std::vector<Buffer> buffers;
};

void addPeer(Trial &trial, Peer peer, const std::vector<Launch> &launches, const Buffer &output);

/// A plain peer of one launch, whose last parameter is the output.
template <class... Arguments>
void addPlainPeer(Trial &trial, const std::string &source, const char *name, const Range &range,
                  const Arguments &...arguments) {
  const Buffer output = allocate(trial.outputBytes());
  addPeer(trial, Peer::OpenCl, {Launch(build(source), name, range, arguments..., output)}, output);
}

/// The textbook reduction: an element for each work-item, a tree in local memory, pass after pass.
/// `source` defines the type Item and the function combine.
void addTreeReduction(Trial &trial, const std::string &source, Buffer input, int count);

/// The driver's copy between two buffers.
void addDeviceCopy(Trial &trial);

} // namespace bench::opencl
