#include "ranks/mpi.h"
#include "base/error.h"

#include <dlfcn.h>

namespace brook::detail::ranks {
namespace {

/// That of Open MPI 3 to 5.
constexpr const char *mpiLibrary = "libmpi.so.40";

// A program that links MPI has its own copies of the library's constants, and those count.
template <class Pointer> void findSymbol(Pointer &pointer, const char *name) {
  pointer = reinterpret_cast<Pointer>(dlsym(RTLD_DEFAULT, name));
  if (!pointer)
    fail(mpiLibrary, " lacks ", name);
}

Mpi loadMpi() {
  if (!dlopen(mpiLibrary, RTLD_NOW | RTLD_GLOBAL))
    fail("several ranks need Open MPI (apt install openmpi-bin): ", dlerror());
  Mpi found{};
#define BROOK_MPI_FIND(name) findSymbol(found.name, "MPI_" #name);
  BROOK_MPI_FUNCTIONS(BROOK_MPI_FIND)
#undef BROOK_MPI_FIND
  findSymbol(found.world, "ompi_mpi_comm_world");
  findSymbol(found.self, "ompi_mpi_comm_self");
  findSymbol(found.noCommunicator, "ompi_mpi_comm_null");
  findSymbol(found.byte, "ompi_mpi_byte");
  findSymbol(found.word, "ompi_mpi_unsigned_long_long");
  findSymbol(found.max, "ompi_mpi_op_max");
  findSymbol(found.errorsReturn, "ompi_mpi_errors_return");
  findSymbol(found.noInfo, "ompi_mpi_info_null");
  return found;
}

} // namespace

const Mpi &mpi() {
  static const Mpi loaded = loadMpi();
  return loaded;
}

void requireMpi(int status) {
  if (status == MPI_SUCCESS)
    return;
  char description[MPI_MAX_ERROR_STRING] = "";
  int length = 0;
  mpi().Error_string(status, description, &length);
  fail(description);
}

} // namespace brook::detail::ranks
