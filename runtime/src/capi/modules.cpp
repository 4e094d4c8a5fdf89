// The modules that callers hold. Equal bytes are one module. One that has launched a kernel stays
// for good, since the devices keep what they built for it, and so a later load finds all that
// again.
#include "capi/modules.h"

#include "base/settings.h"
#include "capi/boundary.h"
#include "capi/description.h"
#include "ir/module/Module.h"
#include "reference/backend.h"
#include "support/Text.h"

#include <brook/Embedded.h>

#include <algorithm>
#include <filesystem>
#include <map>

namespace brook {
namespace detail::capi {
namespace {

/// The last to have made itself known.
constinit std::atomic<const abi::Embedded *> newestEmbedded = nullptr;

std::string_view bytesOf(const abi::Embedded &embedded) {
  return {embedded.kernels->module->bytes, embedded.kernels->module->size};
}

void lackReference(void *const *) { fail("its module has no code for the reference back end"); }
constexpr Kernel::Reference lackedParts[] = {lackReference, lackReference, lackReference};

void requireAgreement(const brook_kernel &described, const Kernel &kernel) {
  bool agrees = static_cast<size_t>(
                    std::ranges::count(kernel.parameters, true, &Parameter::isPassedByCaller)) ==
                described.parameter_count;
  for (size_t i = 0; agrees && i < described.parameter_count; ++i)
    agrees = described.parameters[i].role == roleOf(kernel.parameters[i].role) &&
             described.parameters[i].type->size == kernel.parameters[i].type.size;
  if (!agrees)
    fail(formatKernel(kernel), ": its module is damaged; run brcc again");
}

} // namespace

class LoadedModule final : public Description {
public:
  explicit LoadedModule(std::string_view given)
      : Description(given, *this), bytes_(given),
        file_{bytes_.data(), bytes_.size(), source, nullptr} {
    for (unsigned number = 0; number < kernel_count; ++number)
      deviceOnly_.push_back({&file_, number, lackReference, lackedParts});
  }

  std::string_view bytes() const { return bytes_; }
  bool hasLaunched() { return std::atomic_ref(file_.loaded).load() != nullptr; }

  const abi::Kernel &descriptor(unsigned number, bool needsReference) {
    if (needsReference && !findReference())
      throw NeedsReference(text("the reference back end needs the C++ code of ", source,
                                "; load the library that 'brcc reference' makes of its module"));
    const abi::Kernel *complete = complete_.load(std::memory_order_acquire);
    return complete ? complete[number] : deviceOnly_[number];
  }

  bool findReference() {
    for (const abi::Embedded *each = newestEmbedded; each && !complete_; each = each->earlier)
      if (bytesOf(*each) == bytes())
        complete_ = each->kernels;
    return complete_;
  }

  /// Guarded by the registry's mutex.
  size_t holders = 0;

private:
  const std::string bytes_;
  abi::Module file_;
  std::vector<abi::Kernel> deviceOnly_;
  std::atomic<const abi::Kernel *> complete_ = nullptr;
};

namespace {

struct Registry {
  std::mutex mutex;
  std::map<std::string_view, std::unique_ptr<LoadedModule>> modules;
};

Registry &registry() {
  static auto &instance = *new Registry;
  return instance;
}

void release(const void *held) {
  auto &module = const_cast<LoadedModule &>(
      static_cast<const LoadedModule &>(*static_cast<const brook_module *>(held)));
  const std::lock_guard lock(registry().mutex);
  if (--module.holders == 0 && !module.hasLaunched())
    registry().modules.erase(registry().modules.find(module.bytes()));
}

struct ModuleReleaser {
  void operator()(const brook_module *module) const { release(module); }
};
using Hold = std::unique_ptr<const brook_module, ModuleReleaser>;

Hold hold(std::string_view bytes) {
  const std::lock_guard lock(registry().mutex);
  auto known = registry().modules.find(bytes);
  if (known == registry().modules.end())
    try {
      auto module = std::make_unique<LoadedModule>(bytes);
      module->findReference();
      const std::string_view key = module->bytes();
      known = registry().modules.emplace(key, std::move(module)).first;
    } catch (const ir::BadModule &fault) {
      fail("the module cannot be used, because ", fault.what(), "; run brcc again");
    }
  ++known->second->holders;
  return Hold(known->second.get());
}

std::string_view embeddedBytes(const char *name) {
  std::vector<std::string> sources;
  std::vector<std::string_view> found;
  for (const abi::Embedded *each = newestEmbedded; each; each = each->earlier) {
    const std::string &source = sources.emplace_back(each->kernels->module->source);
    if (!name || source == name || std::filesystem::path(source).filename() == name)
      found.push_back(bytesOf(*each));
  }
  if (sources.empty())
    fail("this library holds no kernels; make one that does with 'brcc build -shared'");
  if (found.size() != 1)
    fail(name ? text("'", name, "' does not name") : "name",
         " one of this library's modules: ", brcc::join(sources));
  return found[0];
}

} // namespace

const abi::Kernel &descriptorOf(const brook_kernel *kernel, const Backend &backend) {
  const auto &described = static_cast<const DescribedKernel &>(required(kernel, "the kernel"));
  const abi::Kernel &descriptor = described.module->descriptor(
      described.number, settings().verify || &backend.local() == &referenceBackend());
  if (described.confirmed.load(std::memory_order_relaxed) != &descriptor) {
    requireAgreement(described, kernelOf(descriptor));
    described.confirmed = &descriptor;
  }
  return descriptor;
}

} // namespace detail::capi

abi::Embedded::Embedded(const Kernel *list) : kernels(list) {
  while (!detail::capi::newestEmbedded.compare_exchange_weak(earlier, this))
    ;
}

} // namespace brook

using namespace brook::detail;
using namespace brook::detail::capi;

brook_status brook_module_load(const void *bytes, size_t size, const brook_module **module) {
  return making(module, [&] {
    return hold({&required(static_cast<const char *>(bytes), "the pointer to the module"), size});
  });
}

brook_status brook_module_embedded(const char *name, const brook_module **module) {
  return making(module, [&] { return hold(embeddedBytes(name)); });
}

void brook_module_release(const brook_module *module) { releaseSafely(release, module); }

brook_status brook_module_kernel(const brook_module *module, const char *name,
                                 const brook_kernel **kernel) {
  return guarded([&] {
    required(kernel, "the place for the result") = nullptr;
    const std::string_view wanted = &required(name, "the name");
    const size_t count = required(module, "the module").kernel_count;
    std::vector<std::string> names;
    for (const brook_kernel *each : std::span(module->kernels, count))
      if (names.emplace_back(each->name) == wanted && !*kernel)
        *kernel = each;
    if (!*kernel)
      fail(module->source, " has no kernel '", name, "'; it has ",
           names.empty() ? "none" : brcc::join(names));
  });
}
