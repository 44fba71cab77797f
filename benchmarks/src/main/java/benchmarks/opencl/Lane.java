package benchmarks.opencl;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.jocl.CL;
import org.jocl.Pointer;
import org.jocl.cl_command_queue;
import org.jocl.cl_context;
import org.jocl.cl_mem;

/** One thread's queue and pinned chunk. While one lane fills its chunk, others use the bus. */
record Lane(cl_command_queue queue, ByteBuffer staging) {
  static final int BYTES = 2 << 20;

  static Lane of(cl_context context, cl_command_queue queue) {
    long flags = CL.CL_MEM_READ_WRITE | CL.CL_MEM_ALLOC_HOST_PTR;
    cl_mem pinned = CL.clCreateBuffer(context, flags, BYTES, null, null);
    long access = CL.CL_MAP_READ | CL.CL_MAP_WRITE;
    ByteBuffer staging =
        CL.clEnqueueMapBuffer(queue, pinned, true, access, 0, BYTES, 0, null, null, null);
    return new Lane(queue, staging.order(ByteOrder.nativeOrder()));
  }

  void upload(Mirror mirror, int from, int count) {
    long unit = mirror.elementBytes();
    mirror.stage(true, staging, from, count);
    Pointer host = Pointer.to(staging);
    CL.clEnqueueWriteBuffer(
        queue, mirror.memory(), true, from * unit, count * unit, host, 0, null, null);
  }

  void download(Mirror mirror, int from, int count) {
    long unit = mirror.elementBytes();
    Pointer host = Pointer.to(staging);
    CL.clEnqueueReadBuffer(
        queue, mirror.memory(), true, from * unit, count * unit, host, 0, null, null);
    mirror.stage(false, staging, from, count);
  }
}
