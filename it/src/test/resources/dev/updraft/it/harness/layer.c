// An OpenCL layer that makes a real driver behave in other ways that the specification allows.
// The variable DRIVER_TRAIT names one way, and DRIVER_NUMBER is its parameter.
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_layer.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const cl_icd_dispatch *driver;
static cl_icd_dispatch layer;
static const char *trait;
static size_t number, calls;
static cl_device_id first_device;

static int is(const char *name) { return strcmp(trait, name) == 0; }

// Says whether this call is the one that is to fail.
static int strikes(const char *name) {
  if (!is(name) || __atomic_add_fetch(&calls, 1, __ATOMIC_SEQ_CST) != number) return 0;
  fprintf(stderr, "fault injected into %s\n", name);
  return 1;
}

static int is_loop(cl_kernel kernel) {
  char name[64] = "";
  driver->clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, sizeof name, name, NULL);
  return strcmp(name, "updraft_loop") == 0;
}

// Takes a command, does nothing, and says so only through its event.
static cl_int end_abnormally(cl_command_queue queue, cl_event *event) {
  cl_context context;
  driver->clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof context, &context, NULL);
  if (event) {
    *event = driver->clCreateUserEvent(context, NULL);
    driver->clSetUserEventStatus(*event, CL_OUT_OF_RESOURCES);
  }
  return CL_SUCCESS;
}

static cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint axes, const size_t *offset,
    const size_t *threads, const size_t *group, cl_uint count, const cl_event *after,
    cl_event *event) {
  if (is("kernel-group") && group[0] * group[1] > number) return CL_INVALID_WORK_GROUP_SIZE;
  if (is_loop(kernel) && strikes("kernel-aborts")) return end_abnormally(queue, event);
  if (is_loop(kernel) && is("gpu")) fprintf(stderr, "a kernel of a loop\n");
  return driver->clEnqueueNDRangeKernel(
      queue, kernel, axes, offset, threads, group, count, after, event);
}

// Small copies are the agent's own, and their number depends on the kernel cache.
#define IS_ARRAY(bytes) ((bytes) > 50000)

static cl_int upload(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset,
    size_t bytes, const void *host, cl_uint count, const cl_event *after, cl_event *event) {
  if (IS_ARRAY(bytes) && strikes("upload-refused")) return CL_OUT_OF_HOST_MEMORY;
  if (IS_ARRAY(bytes) && strikes("upload-aborts")) return end_abnormally(queue, event);
  return driver->clEnqueueWriteBuffer(
      queue, buffer, blocks, offset, bytes, host, count, after, event);
}

static cl_int download(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset,
    size_t bytes, void *host, cl_uint count, const cl_event *after, cl_event *event) {
  if (IS_ARRAY(bytes) && strikes("download-refused")) return CL_OUT_OF_HOST_MEMORY;
  return driver->clEnqueueReadBuffer(
      queue, buffer, blocks, offset, bytes, host, count, after, event);
}

static cl_int device_info(
    cl_device_id device, cl_device_info what, size_t room, void *answer, size_t *length) {
  if (!first_device) first_device = device;
  if (is("first-device-fails") && device == first_device && what == CL_DEVICE_MAX_COMPUTE_UNITS) {
    return CL_OUT_OF_RESOURCES;
  }
  cl_int status = driver->clGetDeviceInfo(device, what, room, answer, length);
  if (status != CL_SUCCESS || !answer) return status;
  if (is("gpu") && what == CL_DEVICE_TYPE) *(cl_device_type *) answer = CL_DEVICE_TYPE_GPU;
  if (is("gpu") && what == CL_DEVICE_MAX_COMPUTE_UNITS) *(cl_uint *) answer = 1;
  if (is("gpu") && what == CL_DEVICE_GLOBAL_MEM_SIZE) *(cl_ulong *) answer = number;
  if (is("local-memory") && what == CL_DEVICE_LOCAL_MEM_SIZE) *(cl_ulong *) answer = number;
  if (is("floats") && what == CL_DEVICE_SINGLE_FP_CONFIG) *(cl_device_fp_config *) answer = number;
  if (is("no-long-atomics") && what == CL_DEVICE_EXTENSIONS) {
    char *name = strstr(answer, "cl_khr_int64_base_atomics");
    if (name) *name = 'x';
  }
  return status;
}

static cl_int kernel_info(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info what,
    size_t room, void *answer, size_t *length) {
  cl_int status = driver->clGetKernelWorkGroupInfo(kernel, device, what, room, answer, length);
  if (is("kernel-group") && what == CL_KERNEL_WORK_GROUP_SIZE) *(size_t *) answer = number;
  return status;
}

// DRIVER_OPTIONS stands for a setting of the driver's that the agent has never heard of.
static cl_int build(cl_program program, cl_uint count, const cl_device_id *devices,
    const char *options, void(CL_CALLBACK *notify)(cl_program, void *), void *data) {
  const char *more = getenv("DRIVER_OPTIONS");
  char all[1024];
  snprintf(all, sizeof all, "%s %s", options, more ? more : "");
  if (is("floats") && strstr(all, "correctly-rounded")) return CL_INVALID_BUILD_OPTIONS;
  return driver->clBuildProgram(program, count, devices, all, notify, data);
}

// Oclgrind is not safe for threads, so "serial" lets one call at a time through. Every parameter of
// these functions is passed like a long, and none has more than ten.
#define SERIAL_CALLS(F) \
  F(clCreateBuffer) F(clReleaseMemObject) F(clCreateProgramWithSource) F(clBuildProgram) \
  F(clCreateKernel) F(clGetKernelInfo) F(clGetKernelWorkGroupInfo) F(clSetKernelArg) \
  F(clEnqueueNDRangeKernel) F(clEnqueueWriteBuffer) F(clEnqueueReadBuffer) F(clEnqueueCopyBuffer) \
  F(clEnqueueFillBuffer) F(clEnqueueMapBuffer) F(clFlush) F(clFinish) F(clWaitForEvents) \
  F(clReleaseEvent)
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
typedef long any_call(long, long, long, long, long, long, long, long, long, long);
#define DEFINE(name) \
  static long serial_##name( \
      long a, long b, long c, long d, long e, long f, long g, long h, long i, long j) { \
    pthread_mutex_lock(&lock); \
    long result = ((any_call *) driver->name)(a, b, c, d, e, f, g, h, i, j); \
    pthread_mutex_unlock(&lock); \
    return result; \
  }
#define INSTALL(name) layer.name = (void *) serial_##name;
SERIAL_CALLS(DEFINE)

cl_int clGetLayerInfo(cl_layer_info what, size_t room, void *answer, size_t *length) {
  if (what != CL_LAYER_API_VERSION) return CL_INVALID_VALUE;
  if (answer) *(cl_layer_api_version *) answer = CL_LAYER_API_VERSION_100;
  if (length) *length = sizeof(cl_layer_api_version);
  return CL_SUCCESS;
}

cl_int clInitLayer(cl_uint entries, const cl_icd_dispatch *target, cl_uint *own_entries,
    const cl_icd_dispatch **own) {
  trait = getenv("DRIVER_TRAIT");
  number = strtoull(getenv("DRIVER_NUMBER"), NULL, 10);
  driver = target;
  layer.clEnqueueNDRangeKernel = launch;
  layer.clEnqueueWriteBuffer = upload;
  layer.clEnqueueReadBuffer = download;
  layer.clGetDeviceInfo = device_info;
  layer.clGetKernelWorkGroupInfo = kernel_info;
  layer.clBuildProgram = build;
  if (is("serial")) {
    SERIAL_CALLS(INSTALL)
  }
  *own_entries = sizeof layer / sizeof(void *);
  *own = &layer;
  return CL_SUCCESS;
}
