/* Usage: capi-test MODULE [REFERENCE LIBRARY]. The module is that of kernels.br. */
#include <brook/capi.h>

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

static int failures;

static void expect(int holds, const char *text, int line) {
  if (!holds)
    fprintf(stderr, "line %d: %s; the last error: %s\n", line, text, brook_error());
  failures += !holds;
}

#define EXPECT(condition) expect(condition, #condition, __LINE__)
#define OK(call) EXPECT((call) == BROOK_OK)
#define REFUSED(call, words) EXPECT((call) == BROOK_ERROR && strstr(brook_error(), words))

struct Step {
  char sign;
  double size;
  short spare[3][2];
};

struct Walk {
  char turns;
  struct Step step;
  brook_stream *x, *r;
};

struct Total {
  brook_stream *x;
  brook_result sum;
};

static const uint64_t grid[2] = {2, 3};

static const brook_kernel *kernelOf(const brook_module *module, const char *name) {
  const brook_kernel *kernel = NULL;
  OK(brook_module_kernel(module, name, &kernel));
  return kernel;
}

static brook_stream *numbers(void) {
  const int values[6] = {1, 2, 3, 4, 5, 6};
  brook_stream *stream = NULL;
  OK(brook_stream_create(brook_builtin_type("int"), 2, grid, &stream));
  OK(brook_stream_load(stream, values, sizeof values));
  return stream;
}

static void testDescription(const brook_module *module) {
  const brook_kernel *walk = kernelOf(module, "walk");
  const brook_type *step = walk->parameters[1].type;
  EXPECT(module->kernel_count == 3 && walk->parameter_count == 4);
  EXPECT(strcmp(walk->comment, "Walks.") == 0 && !walk->reports);
  EXPECT(walk->block_size == sizeof(struct Walk));
  EXPECT(walk->parameters[1].offset == offsetof(struct Walk, step));
  EXPECT(walk->parameters[3].offset == offsetof(struct Walk, r));
  EXPECT(walk->parameters[3].role == BROOK_OUTPUT && walk->parameters[3].is_overwritten);
  EXPECT(step->scalar == BROOK_STRUCT && step->size == sizeof(struct Step));
  EXPECT(step->fields[2].offset == offsetof(struct Step, spare));
  EXPECT(step->fields[2].extents[0] == 3 && step->fields[2].type->width == 2);
  EXPECT(kernelOf(module, "total")->block_size == sizeof(struct Total));
  EXPECT(brook_builtin_type("float3")->size == 12 && !brook_builtin_type("float5"));
}

static void testReference(const brook_module *module, const char *library) {
  int sum = 0;
  const struct Total total = {numbers(), {NULL, &sum}};
  EXPECT(brook_launch(kernelOf(module, "total"), &total, sizeof total) == BROOK_NEEDS_REFERENCE);
  EXPECT(sum == 0 && dlopen(library, RTLD_NOW));
  brook_stream_release(total.x);
}

static void testLaunches(const brook_module *module) {
  const uint64_t start[2] = {1, 1}, end[2] = {2, 3}, one[2] = {1, 1};
  const int wanted[6] = {-9, 2, 3, 4, -5, -4};
  int found[6], sum = 0;
  size_t size = 0;
  brook_stream *whole = numbers(), *view = NULL;
  struct Walk walk = {4, {-1, 2.5, {{0}}}, whole, whole};
  const struct Total total = {whole, {NULL, &sum}};

  OK(brook_launch_over(kernelOf(module, "walk"), &walk, sizeof walk, 2, NULL, one));
  OK(brook_stream_view(whole, start, end, 1, &view));
  walk.x = walk.r = view;
  OK(brook_launch(kernelOf(module, "walk"), &walk, sizeof walk));
  OK(brook_stream_store(whole, found, sizeof found));
  EXPECT(memcmp(found, wanted, sizeof found) == 0);
  OK(brook_launch(kernelOf(module, "total"), &total, sizeof total));
  EXPECT(sum == -9);

  brook_stream_release(whole);
  brook_capture_output(1);
  OK(brook_launch(kernelOf(module, "say"), (const void *)&view, sizeof(void *)));
  EXPECT(strcmp(brook_take_output(&size), "[-5][-4]") == 0 && size == 8);
  brook_stream_release(view);
}

static void testMistakes(const brook_module *module) {
  const uint64_t huge[2] = {1ULL << 40, 1ULL << 40}, origin[2] = {0, 0};
  const brook_type *type = brook_builtin_type("float"), odd = {"odd", BROOK_INT, 1, 3, 0, NULL};
  const brook_kernel *kernel = kernelOf(module, "walk"), *absent = NULL;
  brook_stream *x = numbers(), *made = x;
  struct Walk walk = {0, {0, 0, {{0}}}, x, NULL};
  const brook_module *other = NULL;
  int found[5];

  REFUSED(brook_module_kernel(module, "run", &absent), "it has walk, total, say");
  REFUSED(brook_module_load("text", 4, &other), "not a Brook module");
  REFUSED(brook_module_load(NULL, 0, &other), "null");
  REFUSED(brook_stream_create(type, 2, huge, &made), "does not fit");
  EXPECT(made == NULL);
  REFUSED(brook_stream_create(type, 5, grid, &made), "1 to 4 dimensions");
  REFUSED(brook_stream_create(NULL, 2, grid, &made), "the type is null");
  REFUSED(brook_stream_create(&odd, 2, grid, &made), "no type has");
  REFUSED(brook_stream_create(type, 2, grid, NULL), "null");
  REFUSED(brook_stream_view(x, origin, huge, 2, &made), "not a range");
  REFUSED(brook_stream_view(x, origin, grid, 1, &made), "cannot have the rank 1");
  REFUSED(brook_stream_recast(x, type, 1, grid, &made), "another size");
  REFUSED(brook_stream_store(x, found, sizeof found), "has 24 bytes, not 20");
  REFUSED(brook_stream_load(x, NULL, 24), "null");
  REFUSED(brook_stream_fill(x, found, 8), "has 4 bytes");
  REFUSED(brook_stream_finish(NULL), "null");
  REFUSED(brook_launch(kernel, &walk, sizeof walk - 1), "takes a block of");
  REFUSED(brook_launch(kernel, &walk, sizeof walk), "argument 'r' is null");
  REFUSED(brook_launch(NULL, &walk, sizeof walk), "the kernel is null");
  OK(brook_stream_create(type, 2, grid, &walk.r));
  REFUSED(brook_launch(kernel, &walk, sizeof walk), "has elements of type float");
  REFUSED(brook_sort(x, NULL, walk.r, NULL), "element type");
  REFUSED(brook_scan(x, x, NULL, NULL), "the operation is null");
  REFUSED(brook_device_use(99), "there is no device 99");
  brook_stream_release(walk.r);
  brook_stream_release(x);
  brook_stream_release(NULL);
}

int main(int count, char **arguments) {
  static char bytes[1 << 16];
  const brook_module *module = NULL, *again = NULL;
  FILE *file = count > 1 ? fopen(arguments[1], "rb") : NULL;
  if (!file)
    return 2;
  const size_t size = fread(bytes, 1, sizeof bytes, file);
  fclose(file);

  REFUSED(brook_module_embedded(NULL, &module), "holds no kernels");
  REFUSED(brook_module_load(bytes, size - 1, &module), "damaged");
  OK(brook_module_load(bytes, size, &again));
  OK(brook_module_load(bytes, size, &module));
  if (!module)
    return 1;
  brook_module_release(again);
  memset(bytes, 0, size);

  testDescription(module);
  if (count > 2)
    testReference(module, arguments[2]);
  testLaunches(module);
  testMistakes(module);
  brook_module_release(module);
  return failures != 0;
}
