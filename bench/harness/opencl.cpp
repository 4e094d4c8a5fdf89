#include "opencl.h"

#include <source_location>
#include <stdexcept>

namespace bench::opencl {
namespace {

struct Session {
  Device device;
  cl_device_id id = nullptr;
  std::shared_ptr<_cl_context> context;
  std::shared_ptr<_cl_command_queue> queue;
} session;

void check(cl_int status, std::source_location place = std::source_location::current()) {
  if (status != CL_SUCCESS)
    throw std::runtime_error("OpenCL error " + std::to_string(status) + " at " + place.file_name() +
                             ":" + std::to_string(place.line()));
}

/// `query` takes the last three arguments of a clGet...Info function.
template <class Query> std::string text(Query query) {
  size_t size = 0;
  check(query(0, nullptr, &size));
  std::vector<char> characters(size + 1);
  check(query(size, characters.data(), nullptr));
  return characters.data();
}

cl_device_id firstDevice(cl_device_type type) {
  cl_uint count = 0;
  if (clGetPlatformIDs(0, nullptr, &count) != CL_SUCCESS)
    return nullptr;
  std::vector<cl_platform_id> platforms(count);
  check(clGetPlatformIDs(count, platforms.data(), nullptr));
  for (cl_platform_id platform : platforms)
    if (cl_device_id id = nullptr; clGetDeviceIDs(platform, type, 1, &id, nullptr) == CL_SUCCESS)
      return id;
  return nullptr;
}

} // namespace

void open(bool allowGpu) {
  cl_device_id gpu = allowGpu ? firstDevice(CL_DEVICE_TYPE_GPU) : nullptr;
  session.id = gpu ? gpu : firstDevice(CL_DEVICE_TYPE_CPU);
  if (!session.id)
    throw std::runtime_error("no OpenCL device; for the CPU, install pocl-opencl-icd");

  cl_uint units = 0;
  check(clGetDeviceInfo(session.id, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof units, &units, nullptr));
  session.device = {
      text([](auto... rest) { return clGetDeviceInfo(session.id, CL_DEVICE_NAME, rest...); }),
      gpu != nullptr, static_cast<int>(units)};

  cl_int status = CL_SUCCESS;
  cl_context context = clCreateContext(nullptr, 1, &session.id, nullptr, nullptr, &status);
  check(status);
  session.context = {context, clReleaseContext};
  cl_command_queue queue = clCreateCommandQueue(context, session.id, 0, &status);
  check(status);
  session.queue = {queue, clReleaseCommandQueue};
}

void close() { session = {}; }

const Device &device() { return session.device; }

cl_command_queue queue() { return session.queue.get(); }

Buffer allocate(size_t bytes) {
  cl_int status = CL_SUCCESS;
  cl_mem memory = clCreateBuffer(session.context.get(), CL_MEM_READ_WRITE, bytes, nullptr, &status);
  check(status);
  return {memory, clReleaseMemObject};
}

void write(const Buffer &to, const void *from, size_t bytes) {
  check(clEnqueueWriteBuffer(session.queue.get(), to.get(), CL_TRUE, 0, bytes, from, 0, nullptr,
                             nullptr));
}

void read(void *to, const Buffer &from, size_t bytes) {
  check(clEnqueueReadBuffer(session.queue.get(), from.get(), CL_TRUE, 0, bytes, to, 0, nullptr,
                            nullptr));
}

void finish() { check(clFinish(session.queue.get())); }

Program build(const std::string &source) {
  const char *characters = source.c_str();
  cl_int status = CL_SUCCESS;
  cl_program id =
      clCreateProgramWithSource(session.context.get(), 1, &characters, nullptr, &status);
  check(status);
  Program program(id, clReleaseProgram);
  if (clBuildProgram(id, 1, &session.id, "-w -cl-fp32-correctly-rounded-divide-sqrt", nullptr,
                     nullptr) != CL_SUCCESS)
    throw std::runtime_error("an OpenCL peer does not build:\n" + text([&](auto... rest) {
                               return clGetProgramBuildInfo(id, session.id, CL_PROGRAM_BUILD_LOG,
                                                            rest...);
                             }));
  return program;
}

std::shared_ptr<_cl_kernel> Launch::createKernel(const Program &program, const char *name) {
  cl_int status = CL_SUCCESS;
  cl_kernel kernel = clCreateKernel(program.get(), name, &status);
  check(status);
  return {kernel, clReleaseKernel};
}

void Launch::set(cl_uint index, const Buffer &buffer) {
  cl_mem memory = buffers.emplace_back(buffer).get();
  check(clSetKernelArg(kernel.get(), index, sizeof(cl_mem), static_cast<void *>(&memory)));
}

void Launch::set(cl_uint index, int value) {
  check(clSetKernelArg(kernel.get(), index, sizeof value, &value));
}

void Launch::set(cl_uint index, float value) {
  check(clSetKernelArg(kernel.get(), index, sizeof value, &value));
}

void Launch::enqueue() const {
  check(clEnqueueNDRangeKernel(
      session.queue.get(), kernel.get(), range.global.size(), nullptr, range.global.data(),
      range.local.empty() ? nullptr : range.local.data(), 0, nullptr, nullptr));
}

void addPeer(Trial &trial, Peer peer, const std::vector<Launch> &launches, const Buffer &output) {
  auto start = [launches] {
    for (const Launch &launch : launches)
      launch.enqueue();
  };
  trial.add({peer, {start, finish}, [output, bytes = trial.outputBytes()](void *to) {
               read(to, output, bytes);
             }});
}

void addTreeReduction(Trial &trial, const std::string &source, Buffer input, int count) {
  const Program program = build(source +
#include "tree_reduction.cl.inc"
  );
  std::vector<Launch> passes;
  while (count > 1) {
    const int groups = (count + 255) / 256;
    const Buffer output = allocate(groups * trial.outputBytes());
    passes.emplace_back(program, "fold", Range::groups(groups, 256), input, count, output);
    input = output;
    count = groups;
  }
  addPeer(trial, Peer::OpenCl, passes, input);
}

void addDeviceCopy(Trial &trial) {
  const size_t bytes = static_cast<size_t>(trial.trafficBytes() / 2);
  const Buffer from = allocate(bytes), to = allocate(bytes);
  static constexpr cl_uint pattern = 0x12345678;
  check(clEnqueueFillBuffer(session.queue.get(), from.get(), &pattern, sizeof pattern, 0, bytes, 0,
                            nullptr, nullptr));
  auto start = [=] {
    check(clEnqueueCopyBuffer(session.queue.get(), from.get(), to.get(), 0, 0, bytes, 0, nullptr,
                              nullptr));
  };
  auto checkEnd = [=] {
    cl_uint last = 0;
    check(clEnqueueReadBuffer(session.queue.get(), to.get(), CL_TRUE, bytes - sizeof last,
                              sizeof last, &last, 0, nullptr, nullptr));
    return std::string(last == pattern ? "" : "the last word was not copied");
  };
  trial.add({Peer::Copy, {start, finish}, nullptr, checkEnd});
}

} // namespace bench::opencl
