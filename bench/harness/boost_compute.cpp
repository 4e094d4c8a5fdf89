#include "boost_compute.h"

#include "opencl.h"

#include <boost/compute/algorithm/copy.hpp>
#include <boost/compute/algorithm/inclusive_scan.hpp>
#include <boost/compute/algorithm/sort.hpp>
#include <boost/compute/algorithm/stable_sort_by_key.hpp>
#include <boost/compute/container/vector.hpp>

namespace bench {
namespace {

namespace compute = boost::compute;

template <class T> using Vector = std::shared_ptr<compute::vector<T>>;

compute::command_queue queue() { return compute::command_queue(opencl::queue()); }

template <class T> Vector<T> upload(const Array<T> &array) {
  compute::command_queue commands = queue();
  return std::make_shared<compute::vector<T>>(&array[0], &array[array.size()], commands);
}

/// `run` takes a queue.
template <class T, class Run> void addPeer(Trial &trial, const Vector<T> &output, const Run &run) {
  auto start = [run] {
    compute::command_queue commands = queue();
    run(commands);
  };
  auto fetch = [output](void *to) {
    queue().enqueue_read_buffer(output->get_buffer(), 0, output->size() * sizeof(T), to);
  };
  trial.add({Peer::BoostCompute, {start, opencl::finish}, fetch});
}

} // namespace

void addBoostScan(Trial &trial, const Array<float> &x) {
  if (trial.onGpu)
    return;
  auto input = upload(x), sums = upload(x);
  addPeer(trial, sums, [=](compute::command_queue &commands) {
    compute::inclusive_scan(input->begin(), input->end(), sums->begin(), commands);
  });
}

void addBoostSort(Trial &trial, const Array<unsigned> &keys) {
  if (trial.onGpu)
    return;
  auto input = upload(keys), sorted = upload(keys);
  addPeer(trial, sorted, [=](compute::command_queue &commands) {
    compute::copy(input->begin(), input->end(), sorted->begin(), commands);
    compute::sort(sorted->begin(), sorted->end(), commands);
  });
}

void addBoostSortPairs(Trial &trial, const Array<unsigned> &keys, const Array<unsigned> &values) {
  if (trial.onGpu)
    return;
  auto inputKeys = upload(keys), sorted = upload(keys);
  auto inputValues = upload(values), order = upload(values);
  addPeer(trial, order, [=](compute::command_queue &commands) {
    compute::copy(inputKeys->begin(), inputKeys->end(), sorted->begin(), commands);
    compute::copy(inputValues->begin(), inputValues->end(), order->begin(), commands);
    compute::stable_sort_by_key(sorted->begin(), sorted->end(), order->begin(), commands);
  });
}

} // namespace bench
