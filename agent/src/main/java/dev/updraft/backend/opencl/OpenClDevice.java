package dev.updraft.backend.opencl;

import static dev.updraft.backend.opencl.OpenClCalls.check;

import dev.updraft.backend.CheckedCompiler;
import dev.updraft.backend.CloseGuard;
import dev.updraft.backend.CopyQueue;
import dev.updraft.backend.Device;
import dev.updraft.backend.DeviceException;
import dev.updraft.backend.DeviceInfo;
import dev.updraft.backend.Grid;
import dev.updraft.backend.KernelCache;
import dev.updraft.schedule.Kernel;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jocl.CL;
import org.jocl.Pointer;
import org.jocl.cl_command_queue;
import org.jocl.cl_context;
import org.jocl.cl_event;
import org.jocl.cl_mem;

/** A context on one OpenCL device, with a main queue and a copy queue. */
final class OpenClDevice implements Device {
  /** {@code blocking} receives the event of a blocking read, which must not allocate. */
  private record Mapped(cl_mem memory, ByteBuffer bytes, Pointer pointer, cl_event[] blocking)
      implements Pinned {}

  private static final Pointer ZEROS = Pointer.to(new byte[16]);

  private final DeviceInfo info;
  private final cl_context context;
  private final cl_command_queue queue;
  private final cl_command_queue copyQueue;
  private final OpenClRuntime runtime;
  private final CheckedCompiler compiler;
  private final CommandEvents events;
  private final CloseGuard guard = new CloseGuard();
  private final Set<OpenClBuffer> buffers = ConcurrentHashMap.newKeySet();
  private final Queue<OpenClKernel> copies = new ConcurrentLinkedQueue<>();
  private final Queue<Mapped> pinned = new ConcurrentLinkedQueue<>();

  OpenClDevice(
      OpenClDeviceQuery hardware, DeviceInfo info, OpenClRuntime runtime, KernelCache cache) {
    this.info = info;
    this.runtime = runtime;
    events = new CommandEvents(!hardware.hasStickyErrors());
    context = Handles.set(new cl_context(), runtime.context());
    queue = Handles.set(new cl_command_queue(), runtime.createQueue());
    copyQueue = Handles.set(new cl_command_queue(), runtime.createQueue());
    compiler =
        new CheckedCompiler(
            this,
            runtime.compiler(),
            cache,
            (compiled, source, entry, cached) ->
                new OpenClKernel(compiled.kernel(), cached, hardware.id(), info));
    // The first call of a native method takes heap, which may be full when this one is needed.
    finish();
  }

  @Override
  public DeviceInfo info() {
    return info;
  }

  @Override
  public Buffer allocate(long bytes) {
    return guard.get(
        () -> {
          if (bytes > info.largestBufferBytes()) {
            check(CL.CL_INVALID_BUFFER_SIZE, "allocate " + bytes + " bytes");
          }
          cl_mem memory = Handles.set(new cl_mem(), runtime.createBuffer(Math.max(1, bytes)));
          // Drivers find the memory at a buffer's first use. If there is none, say so now.
          int status = fill(memory, 1, 0, 1);
          if (status != CL.CL_SUCCESS) {
            CL.clReleaseMemObject(memory);
          }
          check(status, "allocate " + bytes + " bytes");
          OpenClBuffer buffer = new OpenClBuffer(memory, bytes);
          buffers.add(buffer);
          return buffer;
        });
  }

  @Override
  public void free(Buffer buffer) {
    OpenClBuffer own = (OpenClBuffer) buffer;
    if (buffers.remove(own)) {
      own.release();
    }
  }

  @Override
  public Pinned pin(int bytes) {
    return guard.get(
        () -> {
          int[] status = new int[1];
          long flags = CL.CL_MEM_READ_WRITE | CL.CL_MEM_ALLOC_HOST_PTR;
          cl_mem memory = CL.clCreateBuffer(context, flags, bytes, null, status);
          check(status[0], "pin host memory");
          long access = CL.CL_MAP_READ | CL.CL_MAP_WRITE;
          ByteBuffer host =
              CL.clEnqueueMapBuffer(queue, memory, true, access, 0, bytes, 0, null, null, status);
          if (status[0] != CL.CL_SUCCESS) {
            CL.clReleaseMemObject(memory);
          }
          check(status[0], "map pinned memory");
          Mapped mapped =
              new Mapped(
                  memory,
                  host.order(ByteOrder.nativeOrder()),
                  Pointer.to(host),
                  new cl_event[] {new cl_event()});
          pinned.add(mapped);
          return mapped;
        });
  }

  @Override
  public Pending write(Pinned from, Buffer to, long offset, int bytes) {
    return transfer(queue, true, (Mapped) from, to, offset, bytes);
  }

  @Override
  public Pending read(Buffer from, long offset, Pinned to, int bytes) {
    return transfer(queue, false, (Mapped) to, from, offset, bytes);
  }

  @Override
  public void readBlocking(Buffer from, long offset, Pinned to, int bytes) {
    Mapped host = (Mapped) to;
    requireRoom(host, bytes);
    if (bytes == 0) {
      return;
    }
    guard.begin();
    try {
      long before = events.count();
      cl_event[] event = host.blocking();
      check(
          CL.clEnqueueReadBuffer(
              queue, memory(from), true, offset, bytes, host.pointer(), 0, null, event[0]),
          "copy from the device");
      await(event, before);
    } finally {
      guard.leave();
    }
  }

  @Override
  public Optional<CopyQueue> copyQueue() {
    return Optional.of(
        new CopyQueue() {
          @Override
          public Pending write(Pinned from, Buffer to, long offset, int bytes) {
            return transfer(copyQueue, true, (Mapped) from, to, offset, bytes);
          }

          @Override
          public Pending read(Buffer from, long offset, Pinned to, int bytes) {
            return transfer(copyQueue, false, (Mapped) to, from, offset, bytes);
          }
        });
  }

  private Pending transfer(
      cl_command_queue on, boolean up, Mapped host, Buffer buffer, long offset, int bytes) {
    requireRoom(host, bytes);
    if (bytes == 0) {
      return () -> {};
    }
    return guard.get(
        () -> {
          long before = on.equals(queue) ? events.count() : 0;
          cl_event event =
              OpenClCalls.queueCopy(up, on, memory(buffer), offset, bytes, host.pointer());
          CL.clFlush(on);
          return () -> guard.await(() -> await(new cl_event[] {event}, before));
        });
  }

  private static void requireRoom(Mapped host, int bytes) {
    if (bytes > host.bytes().capacity()) {
      throw new DeviceException("a copy is larger than its pinned memory");
    }
  }

  private void await(cl_event[] event, long commandsBefore) {
    int status = CL.clWaitForEvents(1, event);
    CL.clReleaseEvent(event[0]);
    check(status, "finish a copy");
    events.check(commandsBefore);
  }

  @Override
  public void copy(Buffer from, long fromOffset, Buffer to, long toOffset, long bytes) {
    if (bytes != 0) {
      guard.run(
          () -> {
            synchronized (events) {
              int status =
                  CL.clEnqueueCopyBuffer(
                      queue,
                      memory(from),
                      memory(to),
                      fromOffset,
                      toOffset,
                      bytes,
                      0,
                      null,
                      events.next());
              check(events.queued(status), "copy within the device");
            }
          });
    }
  }

  @Override
  public void zero(Buffer buffer, long offset, long bytes) {
    long pattern = (offset | bytes) % Integer.BYTES == 0 ? Integer.BYTES : 1;
    if (bytes != 0) {
      guard.run(() -> check(fill(memory(buffer), pattern, offset, bytes), "clear device memory"));
    }
  }

  private int fill(cl_mem memory, long pattern, long offset, long bytes) {
    synchronized (events) {
      return events.queued(
          CL.clEnqueueFillBuffer(
              queue, memory, ZEROS, pattern, offset, bytes, 0, null, events.next()));
    }
  }

  @Override
  public Kernel compile(String source, String entry) {
    return guard.get(() -> compiler.compile(source, entry));
  }

  @Override
  public List<Kernel> compileAll(List<String> sources, String entry) {
    return guard.get(() -> compiler.compile(sources, entry));
  }

  @Override
  public Kernel withOwnArguments(Kernel kernel) {
    return guard.get(
        () -> {
          OpenClKernel copy = ((OpenClKernel) kernel).copy();
          copies.add(copy);
          return copy;
        });
  }

  @Override
  public void launch(Kernel kernel, List<Object> arguments, Grid grid) {
    enqueue(kernel, arguments, grid, true);
  }

  @Override
  public void launchBeforeOthers(Kernel kernel, List<Object> arguments, Grid grid) {
    enqueue(kernel, arguments, grid, false);
  }

  private void enqueue(Kernel kernel, List<Object> arguments, Grid grid, boolean flushes) {
    if (!grid.isEmpty()) {
      guard.begin();
      try {
        synchronized (events) {
          OpenClKernel own = (OpenClKernel) kernel;
          own.setArguments(arguments);
          cl_event slot = events.next();
          long event = runtime.launch(queue.getNativePointer(), own.handle(), grid, slot != null);
          if (slot != null) {
            Handles.set(slot, event);
            events.queued(CL.CL_SUCCESS);
          }
        }
        if (flushes) {
          CL.clFlush(queue);
        }
      } finally {
        guard.leave();
      }
    }
  }

  @Override
  public void finish() {
    guard.begin();
    try {
      long before = events.count();
      check(CL.clFinish(queue), "finish its work");
      events.check(before);
    } catch (DeviceException e) {
      throw guard.lost(e);
    } finally {
      guard.leave();
    }
  }

  @Override
  public void close() {
    guard.end(
        () -> {
          CL.clFinish(copyQueue);
          for (Mapped mapped : pinned) {
            CL.clEnqueueUnmapMemObject(queue, mapped.memory(), mapped.bytes(), 0, null, null);
          }
          CL.clFinish(queue);
          events.releaseAll();
          pinned.forEach(mapped -> CL.clReleaseMemObject(mapped.memory()));
          buffers.forEach(this::free);
          copies.forEach(OpenClKernel::release);
          compiler.close();
          CL.clReleaseCommandQueue(copyQueue);
          CL.clReleaseCommandQueue(queue);
          runtime.close();
        });
  }

  private static cl_mem memory(Buffer buffer) {
    return ((OpenClBuffer) buffer).memory();
  }
}
