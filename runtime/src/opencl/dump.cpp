#include "opencl/dump.h"

#include "base/error.h"
#include "base/files.h"
#include "base/large_stack.h"
#include "base/settings.h"
#include "support/Checksum.h"

#include <fstream>

namespace brook::detail {
namespace {

std::filesystem::path dumpFile(const std::string &name) {
  return std::filesystem::path(settings().dumpFolder) / name;
}

std::string formatSizes(const Size3 &sizes) { return text(sizes[0], 'x', sizes[1], 'x', sizes[2]); }

} // namespace

std::string dumpForm(const Kernel &kernel, const brcc::Schedule &schedule, const brcc::Form &form,
                     const std::string &steps) {
  std::string described;
  onLargeStack(
      [&] { described = brcc::describeSchedule(kernel.module.code, kernel.code, schedule); });
  std::string name = text(form.name, '-', brcc::checksumOf(described + form.source).substr(0, 8));
  replaceFile(dumpFile(name + ".schedule"), described);
  replaceFile(dumpFile(name + ".ir"), steps);
  replaceFile(dumpFile(name + ".cl"), form.source);
  return name;
}

void dumpDispatch(const Launch &launch, const std::string &form, const Range &range) {
  const std::filesystem::path path = dumpFile("launches.txt");
  // One write to the end, so that threads and processes keep their lines whole.
  if (!(std::ofstream(path, std::ios::app)
        << text(launch.kernel.name, formatShape(launch.domain.extent), ' ', form, " items ",
                formatSizes(range.items), " group ", formatSizes(range.group), '\n')
        << std::flush))
    fail("cannot write ", path.string());
}

} // namespace brook::detail
