// Open MPI, loaded when a program distributes, so that no other program needs it.
#pragma once

#define OMPI_SKIP_MPICXX
#include <mpi.h>

#ifndef OPEN_MPI
#error "brcc needs Open MPI's mpi.h"
#endif

namespace brook::detail::ranks {

#define BROOK_MPI_FUNCTIONS(EACH)                                                                  \
  EACH(Comm_create_keyval)                                                                         \
  EACH(Comm_dup)                                                                                   \
  EACH(Comm_f2c)                                                                                   \
  EACH(Comm_rank)                                                                                  \
  EACH(Comm_set_attr)                                                                              \
  EACH(Comm_set_errhandler)                                                                        \
  EACH(Comm_size)                                                                                  \
  EACH(Comm_test_inter)                                                                            \
  EACH(Error_string)                                                                               \
  EACH(File_close)                                                                                 \
  EACH(File_open)                                                                                  \
  EACH(File_read)                                                                                  \
  EACH(File_set_view)                                                                              \
  EACH(File_sync)                                                                                  \
  EACH(File_write)                                                                                 \
  EACH(Finalize)                                                                                   \
  EACH(Finalized)                                                                                  \
  EACH(Get_count)                                                                                  \
  EACH(Get_processor_name)                                                                         \
  EACH(Iallgatherv)                                                                                \
  EACH(Iallreduce)                                                                                 \
  EACH(Init_thread)                                                                                \
  EACH(Initialized)                                                                                \
  EACH(Irecv)                                                                                      \
  EACH(Isend)                                                                                      \
  EACH(Testall)                                                                                    \
  EACH(Type_commit)                                                                                \
  EACH(Type_create_hvector)                                                                        \
  EACH(Type_free)

struct Mpi {
  // NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a name.
#define BROOK_MPI_MEMBER(name) decltype(&MPI_##name) name;
  BROOK_MPI_FUNCTIONS(BROOK_MPI_MEMBER)
#undef BROOK_MPI_MEMBER

  // The header's own constants would name the library's symbols.
  MPI_Comm world, self, noCommunicator;
  MPI_Datatype byte, word;
  MPI_Op max;
  MPI_Errhandler errorsReturn;
  MPI_Info noInfo;
};

/// Throws if the library cannot be loaded.
const Mpi &mpi();
/// Throws MPI's description of a status that is no success.
void requireMpi(int status);

} // namespace brook::detail::ranks
