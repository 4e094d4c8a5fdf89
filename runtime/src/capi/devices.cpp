#include "device/devices.h"
#include "brook/Ranks.h"
#include "capi/boundary.h"
#include "ranks/membership.h"

#include <algorithm>

namespace brook::detail::capi {
namespace {

const Device &deviceAt(size_t number) {
  if (number >= allDevices().size())
    fail("there is no device ", number, "; the last is ", allDevices().size() - 1);
  return allDevices()[number];
}

} // namespace
} // namespace brook::detail::capi

using namespace brook::detail;
using namespace brook::detail::capi;

brook_status brook_device_count(size_t *count) {
  return guarded([&] { required(count, "the place for the result") = allDevices().size(); });
}

brook_status brook_device_name(size_t device, const char **name) {
  return guarded([&] { required(name, "the place for the result") = deviceAt(device).getName(); });
}

brook_status brook_device_current(size_t *device) {
  return guarded([&] {
    const auto entryOf = [](const brook::Device &each) { return &each.entry(); };
    required(device, "the place for the result") =
        std::ranges::find(allDevices(), &currentDevice(), entryOf) - allDevices().begin();
  });
}

brook_status brook_device_use(size_t device) {
  return guarded([&] {
    DeviceEntry &entry = deviceAt(device).entry();
    entry.open();
    useInAllThreads(entry);
  });
}

brook_status brook_finish() {
  return guarded([] { brook::finish(CallSite{}); });
}

brook_status brook_distribute(const int *communicator) {
  return guarded([&] {
    communicator ? distributeOver(ranks::communicatorOfFortran(*communicator))
                 : distributeOverJob();
  });
}

brook_status brook_ranks(size_t *rank, size_t *count) {
  return guarded([&] {
    required(rank, "the place for the rank") = numberOfRank();
    required(count, "the place for the count") = countOfRanks();
  });
}
