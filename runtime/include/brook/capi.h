/* Brook's C API, for any language that can call C. The manual's page c-api.md explains it.
 *
 * No function exits or throws, and any thread may call any of them. Shapes and positions run
 * slowest first, as in C. */
#ifndef BROOK_CAPI_H
#define BROOK_CAPI_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Errors */

typedef enum brook_status {
  BROOK_OK,
  BROOK_ERROR,
  /* The hook of brook_set_interrupt ended a wait. The call's results are unspecified. */
  BROOK_INTERRUPTED,
  /* Nothing was done. Load the library that `brcc reference` makes, and call again. */
  BROOK_NEEDS_REFERENCE
} brook_status;

/* Why the thread's last call that did not return BROOK_OK failed. It lasts until the next such. */
const char *brook_error(void);
/* Such as "0.1.0-1a2b3c4d". It reads only the modules whose first line has the same. */
const char *brook_version(void);

/* Types */

typedef enum brook_scalar {
  BROOK_BOOL,
  BROOK_CHAR,
  BROOK_UCHAR,
  BROOK_SHORT,
  BROOK_USHORT,
  BROOK_INT,
  BROOK_UINT,
  BROOK_LONG,
  BROOK_ULONG,
  BROOK_FLOAT,
  BROOK_DOUBLE,
  BROOK_FIXED,
  BROOK_SHORTFIXED,
  BROOK_STRUCT
} brook_scalar;

typedef struct brook_type {
  const char *name;
  brook_scalar scalar;
  /* A vector's components; else 1. */
  size_t width;
  size_t size;
  size_t field_count;
  const struct brook_field *fields;
} brook_type;

typedef struct brook_field {
  const char *name;
  const brook_type *type;
  size_t offset;
  /* An array's dimensions; else 0. */
  size_t rank;
  const uint64_t *extents;
} brook_field;

/* A scalar or a vector, by its name, such as "float3". Null if there is none. */
const brook_type *brook_builtin_type(const char *name);

/* Modules */

typedef enum brook_role {
  BROOK_CONSTANT,
  BROOK_INPUT,
  BROOK_ITERATOR,
  BROOK_OUTPUT,
  BROOK_GATHER,
  BROOK_SCATTER,
  BROOK_REDUCE,
  BROOK_VOUT
} brook_role;

typedef struct brook_parameter {
  const char *name;
  brook_role role;
  const brook_type *type;
  /* The indices of a gather or scatter, and their extents if it declares them; else null. */
  size_t rank;
  const uint64_t *extents;
  /* Not 0 for an output whose earlier values cannot matter. */
  int is_overwritten;
  /* Its place in the block of arguments. */
  size_t offset;
} brook_parameter;

typedef struct brook_kernel {
  /* With its namespaces and its template's arguments: "blas::saxpy<float>". */
  const char *name;
  const char *declaration;
  /* The one above it in the source. */
  const char *comment;
  /* Not 0 if a call that names no template argument may mean it. */
  int is_implied;
  /* Not 0 if it has a printf or an assert, so that a launch waits for it. */
  int reports;
  size_t parameter_count;
  const brook_parameter *parameters;
  size_t block_size;
} brook_kernel;

/* Everything that it points to lasts until it is released. */
typedef struct brook_module {
  const char *source;
  size_t kernel_count;
  const brook_kernel *const *kernels;
  /* Those that the parameters use. A struct comes after the types of its fields. */
  size_t type_count;
  const brook_type *const *types;
} brook_module;

/* Takes a copy of what `brcc --emit=module` prints. It opens no device. */
brook_status brook_module_load(const void *bytes, size_t size, const brook_module **module);
/* In a library from `brcc build -shared`: the module of one of its .br files, by its name with or
 * without its folders. The name may be null if there is only one. */
brook_status brook_module_embedded(const char *name, const brook_module **module);
/* Streams, and launches that are under way, may outlast it. Null is ignored. */
void brook_module_release(const brook_module *module);
/* The first kernel of a name. */
brook_status brook_module_kernel(const brook_module *module, const char *name,
                                 const brook_kernel **kernel);

/* Streams */

typedef struct brook_stream brook_stream;

enum { BROOK_MAX_RANK = 4 };

/* Zeros, on the current device. */
brook_status brook_stream_create(const brook_type *type, size_t rank, const uint64_t *shape,
                                 brook_stream **stream);
/* A stream that lies in the memory at `host`; null if the device cannot work there, or if a copy is
 * cheaper. Leave the memory alone until brook_stream_finish has succeeded after the stream's last
 * use. Results are there only after brook_stream_store to `host`, which seldom has to copy. */
brook_status brook_stream_borrow(const brook_type *type, size_t rank, const uint64_t *shape,
                                 void *host, brook_stream **stream);
/* The elements from `start` up to but without `end`, which have the stream's rank. The view shares
 * them, and may outlast the stream. To have `rank`, it gains or loses leading extents of 1. */
brook_status brook_stream_view(const brook_stream *stream, const uint64_t *start,
                               const uint64_t *end, size_t rank, brook_stream **view);
/* Moves the bytes of a stream that is no view to one of another type or shape, without a copy.
 * Afterwards the old stream and its views may only be released. */
brook_status brook_stream_recast(const brook_stream *stream, const brook_type *type, size_t rank,
                                 const uint64_t *shape, brook_stream **recast);
/* Null is ignored. */
void brook_stream_release(brook_stream *stream);

/* `shape` has room for BROOK_MAX_RANK extents. */
brook_status brook_stream_shape(const brook_stream *stream, size_t *rank, uint64_t *shape);
/* These copy from and to the host. `size` must be that of all the elements, in bytes. */
brook_status brook_stream_load(const brook_stream *stream, const void *host, size_t size);
brook_status brook_stream_store(const brook_stream *stream, void *host, size_t size);
/* `size` must be that of one element. */
brook_status brook_stream_fill(const brook_stream *stream, const void *element, size_t size);
brook_status brook_stream_copy(const brook_stream *to, const brook_stream *from);
/* Waits for all work on its device. */
brook_status brook_stream_finish(const brook_stream *stream);

/* Launches */

/* Where a reduction's result goes: to the stream, or if that is null to one element on the host. */
typedef struct brook_result {
  brook_stream *stream;
  void *value;
} brook_result;

/* The block is a C struct with a member for each parameter: a constant's value, a reduction's
 * brook_result, or else a brook_stream *. It may change as soon as this returns. */
brook_status brook_launch(const brook_kernel *kernel, const void *block, size_t size);
/* Runs only the `shape` positions from `start`, which may be null for zeros. */
brook_status brook_launch_over(const brook_kernel *kernel, const void *block, size_t size,
                               size_t rank, const uint64_t *start, const uint64_t *shape);

/* The library. An `operation` is a reduce kernel. */

typedef enum brook_total_kind {
  BROOK_SUM,
  BROOK_MINIMUM,
  BROOK_MAXIMUM,
  BROOK_ARGMAX
} brook_total_kind;

/* `type` is that of the result's value, if it has no stream. */
brook_status brook_total(brook_total_kind kind, const brook_stream *input, const brook_type *type,
                         const brook_result *result);
/* It is exclusive if `first` points to an element. */
brook_status brook_scan(const brook_stream *input, const brook_stream *output,
                        const brook_kernel *operation, const void *first);
brook_status brook_compact(const brook_stream *values, const brook_stream *flags,
                           brook_stream *kept);
/* Both streams of values may be null. */
brook_status brook_sort(const brook_stream *keys, const brook_stream *values,
                        const brook_stream *sorted_keys, const brook_stream *sorted_values);
/* These two add if `operation` is null. */
brook_status brook_reduce_by_key(const brook_stream *keys, const brook_stream *values,
                                 brook_stream *unique_keys, brook_stream *totals,
                                 const brook_kernel *operation);
brook_status brook_scan_by_key(const brook_stream *keys, const brook_stream *values,
                               const brook_stream *output, const brook_kernel *operation);
brook_status brook_lower_bound(const brook_stream *sorted, const brook_stream *queries,
                               const brook_stream *indices);

/* Devices. They are numbered as BRT_DEVICE does, and the reference back end comes last. */

brook_status brook_device_count(size_t *count);
brook_status brook_device_name(size_t device, const char **name);
brook_status brook_device_current(size_t *device);
/* Puts the new streams of all threads there. */
brook_status brook_device_use(size_t device);
/* Waits for all work on the current device. */
brook_status brook_finish(void);

/* Several ranks */

/* As brook::distribute. `communicator` points to what MPI_Comm_c2f gives, or is null for all ranks
 * of the job. */
brook_status brook_distribute(const int *communicator);
/* This rank's number and the number of ranks: 0 and 1 if the program is not distributed. */
brook_status brook_ranks(size_t *rank, size_t *count);

/* The caller's process */

/* While the calling thread waits for a device, `hook` runs on it every 20 ms, and ends the wait by
 * returning other than 0. Of this API it may call only the two that release. Null removes it. */
void brook_set_interrupt(int (*hook)(void *context), void *context);
/* With other than 0, what kernels print no longer goes to stdout, in any thread. */
void brook_capture_output(int captures);
/* What the thread's launches have printed since it last asked. It lasts until it asks again. */
const char *brook_take_output(size_t *size);

#ifdef __cplusplus
}
#endif

#endif
