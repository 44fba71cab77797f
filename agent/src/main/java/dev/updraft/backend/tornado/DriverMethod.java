package dev.updraft.backend.tornado;

/**
 * Each method of a TornadoVM driver that the agent calls: the role of its class, its name and its
 * descriptor. The native ones report no error: they print it and go on.
 */
enum DriverMethod {
  PLATFORMS("Driver", "platforms", "()Ljava/util/List;"),
  PLATFORM_NAME("Platform", "getName", "()Ljava/lang/String;"),
  PLATFORM_VERSION("Platform", "getVersion", "()Ljava/lang/String;"),
  DEVICES("Platform", "getDevices", "()Ljava/util/List;"),
  CREATE_CONTEXT("Platform", "clCreateContext", "(J[J)J"),
  DEVICE_HANDLE("Device", "getDevicePointer", "()J"),
  DEVICE_INFO("Device", "clGetDeviceInfo", "(JI[B)V"),

  RELEASE_CONTEXT("Context", "clReleaseContext", "(J)V"),
  CREATE_QUEUE("Context", "clCreateCommandQueue", "(JJJ)J"),
  VIEW_HOST("Context", "asByteBuffer", "(JJ)Ljava/nio/ByteBuffer;"),
  CREATE_BUFFER("Context", "createBuffer", "(JJJJ)LContext$%BufferResult;"),
  BUFFER_HANDLE("Context$%BufferResult", "getBuffer", "()J"),
  BUFFER_STATUS("Context$%BufferResult", "getResult", "()I"),
  RELEASE_BUFFER("Context", "clReleaseMemObject", "(J)V"),
  FROM_SOURCE("Context", "clCreateProgramWithSource", "(J[B[J)J"),
  FROM_BINARY("Context", "clCreateProgramWithBinary", "(JJ[B[J)J"),

  BUILD("Program", "clBuildProgram", "(J[JLjava/lang/String;)V"),
  BUILD_INFO("Program", "clGetProgramBuildInfo", "(JJI[B)V"),
  PROGRAM_INFO("Program", "clGetProgramInfo", "(JI[B)V"),
  BINARY("Program", "getBinaries", "(JJLjava/nio/ByteBuffer;)V"),
  CREATE_KERNEL("Program", "clCreateKernel", "(JLjava/lang/String;)J"),
  RELEASE_PROGRAM("Program", "clReleaseProgram", "(J)V"),
  SET_ARGUMENT("Kernel", "clSetKernelArg", "(JIJ[B)V"),
  RELEASE_KERNEL("Kernel", "clReleaseKernel", "(J)V"),

  LAUNCH("CommandQueue", "clEnqueueNDRangeKernel", "(JJI[J[J[J[J)J"),
  FINISH("CommandQueue", "clFinish", "(J)V"),
  RELEASE_QUEUE("CommandQueue", "clReleaseCommandQueue", "(J)V"),
  EVENT_INFO("Event", "clGetEventInfo", "(JI[B)V"),
  RELEASE_EVENT("Event", "clReleaseEvent", "(J)V"),

  CUDA_MARKER("CommandQueue", "clEnqueueMarkerWithWaitList", "(J[J)J"),
  CUDA_PIN("CommandQueue", "cuMemAllocHost", "(J)J"),
  CUDA_UNPIN("CommandQueue", "cuMemFreeHost", "(J)V"),
  CUDA_TIMING("CommandQueue", "nativeEnableTiming", "(Z)V"),
  CUDA_COMPILER_VERSION("Program", "nvrtcVersion", "()I");

  private final String role;
  private final String method;
  private final String descriptor;

  DriverMethod(String role, String method, String descriptor) {
    this.role = role;
    this.method = method;
    this.descriptor = descriptor;
  }

  boolean existsIn(TornadoBackend backend) {
    return backend == TornadoBackend.CUDA || !name().startsWith("CUDA_");
  }

  /** Whether a release that lacks it can still be used. */
  boolean isOptional() {
    return this == CUDA_COMPILER_VERSION;
  }

  boolean isStatic() {
    return !role.startsWith("Platform") && !role.startsWith("Context") && this != DEVICE_HANDLE;
  }

  String owner(TornadoBackend backend) {
    return backend.className(role);
  }

  String method() {
    return method;
  }

  String descriptor(TornadoBackend backend) {
    String result = "Context$%BufferResult";
    return descriptor.replace(result, backend.className(result).replace('.', '/'));
  }
}
