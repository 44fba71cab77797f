package dev.updraft.backend.tornado;

import dev.updraft.backend.CloseGuard;
import dev.updraft.backend.CopyQueue;
import dev.updraft.backend.Device;
import dev.updraft.backend.DeviceException;
import dev.updraft.backend.DeviceInfo;
import dev.updraft.backend.Grid;
import dev.updraft.backend.KernelCache;
import dev.updraft.backend.Signals;
import java.nio.Buffer;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** A context and an in-order queue on one of TornadoVM's devices. */
final class TornadoDevice implements Device {
  private final DeviceInfo info;
  private final boolean cuda;
  private final TornadoContext context;
  private final TornadoQueue queue;
  private final TornadoQueue copyQueue;
  private final TornadoCompiler compiler;
  private final CopyKernel copyKernel;
  private final CloseGuard guard = new CloseGuard();
  private final Set<TornadoBuffer> buffers = ConcurrentHashMap.newKeySet();
  private final Set<TornadoKernel> kernels = ConcurrentHashMap.newKeySet();

  private TornadoDevice(TornadoDeviceQuery target, TornadoContext context, KernelCache cache) {
    this.context = context;
    info = target.info();
    cuda = target.driver().isCuda();
    queue = new TornadoQueue(context);
    copyQueue = new TornadoQueue(context);
    compiler = new TornadoCompiler(context, target, cache);
    copyKernel = new CopyKernel(queue, compiler, info);
  }

  static Device open(TornadoDeviceQuery target, KernelCache cache) {
    TornadoContext context = new TornadoContext(target);
    try {
      return new TornadoDevice(target, context, cache);
    } catch (DeviceException e) {
      context.release();
      throw e;
    }
  }

  @Override
  public DeviceInfo info() {
    return info;
  }

  @Override
  public Buffer allocate(long bytes) {
    if (bytes > info.largestBufferBytes()) {
      throw new DeviceException(
          "TornadoVM could not allocate " + bytes + " bytes: more than the largest buffer");
    }
    TornadoBuffer buffer =
        guard.get(
            () -> {
              TornadoBuffer fresh = new TornadoBuffer(context.allocate(Math.max(1, bytes)), bytes);
              buffers.add(fresh);
              return fresh;
            });
    if (!cuda) {
      // OpenCL drivers find the memory at a buffer's first use. If there is none, say so now.
      try {
        guard.run(() -> copyKernel.zero(buffer, 0, 1));
      } catch (DeviceException e) {
        free(buffer);
        throw new DeviceException("TornadoVM could not allocate " + bytes + " bytes", e);
      }
    }
    return buffer;
  }

  @Override
  public void free(Buffer buffer) {
    guard.unlessEnded(() -> release((TornadoBuffer) buffer));
  }

  @Override
  public Pinned pin(int bytes) {
    return guard.get(() -> context.host(bytes));
  }

  @Override
  public Pending write(Pinned from, Buffer to, long offset, int bytes) {
    return transfer(
        queue,
        DriverMethod.WRITE,
        (TornadoContext.Host) from,
        range(to, offset, bytes),
        offset,
        bytes);
  }

  @Override
  public Pending read(Buffer from, long offset, Pinned to, int bytes) {
    return transfer(
        queue,
        DriverMethod.READ,
        (TornadoContext.Host) to,
        range(from, offset, bytes),
        offset,
        bytes);
  }

  /** On the OpenCL back end copies are not pinned, so they could not overlap anyway. */
  @Override
  public Optional<CopyQueue> copyQueue() {
    if (!cuda) {
      return Optional.empty();
    }
    return Optional.of(
        new CopyQueue() {
          @Override
          public Pending write(Pinned from, Buffer to, long offset, int bytes) {
            return transfer(
                copyQueue,
                DriverMethod.WRITE,
                (TornadoContext.Host) from,
                range(to, offset, bytes),
                offset,
                bytes);
          }

          @Override
          public Pending read(Buffer from, long offset, Pinned to, int bytes) {
            return transfer(
                copyQueue,
                DriverMethod.READ,
                (TornadoContext.Host) to,
                range(from, offset, bytes),
                offset,
                bytes);
          }
        });
  }

  private Pending transfer(
      TornadoQueue on,
      DriverMethod direction,
      TornadoContext.Host host,
      TornadoBuffer buffer,
      long offset,
      int bytes) {
    requireRoom(host, bytes);
    if (bytes == 0) {
      return () -> {};
    }
    return guard.get(
        () -> {
          long copy;
          long issued;
          synchronized (on) {
            copy = on.copy(direction, host, buffer.handle(), offset, bytes);
            issued = on.issued();
          }
          if (cuda) {
            return () -> guard.await(() -> on.await(copy, issued));
          }
          // The copy's event is safe to touch only once later work shows that the device is alive.
          long after = copyKernel.touch(buffer);
          return () ->
              guard.await(
                  () -> {
                    queue.await(after, issued);
                    queue.release(copy);
                  });
        });
  }

  @Override
  public void readBlocking(Buffer from, long offset, Pinned to, int bytes) {
    TornadoBuffer buffer = range(from, offset, bytes);
    TornadoContext.Host host = (TornadoContext.Host) to;
    requireRoom(host, bytes);
    if (bytes == 0) {
      return;
    }
    guard.begin();
    try {
      long issued = queue.issued();
      long copy = queue.copy(DriverMethod.READ, host, buffer.handle(), offset, bytes);
      long last = cuda ? copy : copyKernel.touch(buffer);
      try {
        queue.finish(last, issued);
      } catch (DeviceException e) {
        throw guard.lost(e);
      }
      if (!cuda) {
        queue.release(copy);
      }
    } finally {
      guard.leave();
    }
  }

  private static void requireRoom(TornadoContext.Host host, int bytes) {
    if (bytes > host.bytes().capacity()) {
      throw new DeviceException("a copy is larger than its pinned memory");
    }
  }

  @Override
  public void copy(Buffer from, long fromOffset, Buffer to, long toOffset, long bytes) {
    TornadoBuffer source = range(from, fromOffset, bytes);
    TornadoBuffer target = range(to, toOffset, bytes);
    if (bytes != 0) {
      guard.run(() -> copyKernel.copy(source, fromOffset, target, toOffset, bytes));
    }
  }

  @Override
  public void zero(Buffer buffer, long offset, long bytes) {
    TornadoBuffer target = range(buffer, offset, bytes);
    if (bytes != 0) {
      guard.run(() -> copyKernel.zero(target, offset, bytes));
    }
  }

  @Override
  public Kernel compile(String source, String entry) {
    return guard.get(
        () -> {
          TornadoKernel kernel = Signals.preserving(() -> compiler.compile(source, entry));
          kernels.add(kernel);
          return kernel;
        });
  }

  @Override
  public void launch(Kernel kernel, List<Object> arguments, Grid grid) {
    if (!grid.isEmpty()) {
      guard.begin();
      try {
        queue.launch((TornadoKernel) kernel, arguments, grid);
      } finally {
        guard.leave();
      }
    }
  }

  @Override
  public void finish() {
    guard.begin();
    try {
      queue.finish();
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
          context.enter();
          copyQueue.close();
          queue.close();
          buffers.forEach(this::release);
          kernels.forEach(TornadoKernel::release);
          copyKernel.release();
          context.release();
        });
  }

  private void release(TornadoBuffer buffer) {
    if (buffers.remove(buffer)) {
      buffer.release(context);
    }
  }

  private static TornadoBuffer range(Buffer buffer, long offset, long bytes) {
    return ((TornadoBuffer) buffer).requireRange(offset, bytes);
  }
}
