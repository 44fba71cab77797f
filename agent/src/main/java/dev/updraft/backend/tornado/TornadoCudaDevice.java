package dev.updraft.backend.tornado;

import dev.updraft.backend.CheckedCompiler;
import dev.updraft.backend.CloseGuard;
import dev.updraft.backend.CopyQueue;
import dev.updraft.backend.Device;
import dev.updraft.backend.DeviceException;
import dev.updraft.backend.DeviceInfo;
import dev.updraft.backend.Grid;
import dev.updraft.backend.KernelCache;
import java.nio.Buffer;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** A context on a device of TornadoVM's CUDA back end, with a main queue and a copy queue. */
final class TornadoCudaDevice implements Device {
  private final DeviceInfo info;

  private final TornadoContext context;
  private final TornadoQueue queue;
  private final TornadoQueue copyQueue;
  private final CheckedCompiler compiler;
  private final CopyKernel copyKernel;
  private final CloseGuard guard = new CloseGuard();
  private final Set<TornadoBuffer> buffers = ConcurrentHashMap.newKeySet();

  private TornadoCudaDevice(TornadoDeviceQuery target, TornadoContext context, KernelCache cache) {
    this.context = context;
    info = context.within(target::cudaInfo);
    queue = new TornadoQueue(context);
    copyQueue = new TornadoQueue(context);
    QueueCalls calls = target.driver().queueCalls();
    compiler =
        new CheckedCompiler(
            this,
            new TornadoCompiler(context, target),
            cache,
            (compiled, source, entry, cached) ->
                new TornadoKernel(
                    calls,
                    compiled.kernel(),
                    KernelSignature.of(source, entry).parameters(),
                    cached));
    // This comes last, because its compile may already run a check on this device.
    copyKernel = new CopyKernel(queue, compiler, info);
  }

  static Device open(TornadoDeviceQuery target, KernelCache cache) {
    TornadoContext context = new TornadoContext(target);
    try {
      return new TornadoCudaDevice(target, context, cache);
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
    return guard.get(
        () -> {
          TornadoBuffer buffer = new TornadoBuffer(context.allocate(Math.max(1, bytes)), bytes);
          buffers.add(buffer);
          return buffer;
        });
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
    return transfer(queue, true, from, to, offset, bytes);
  }

  @Override
  public Pending read(Buffer from, long offset, Pinned to, int bytes) {
    return transfer(queue, false, to, from, offset, bytes);
  }

  @Override
  public Optional<CopyQueue> copyQueue() {
    return Optional.of(
        new CopyQueue() {
          @Override
          public Pending write(Pinned from, Buffer to, long offset, int bytes) {
            return transfer(copyQueue, true, from, to, offset, bytes);
          }

          @Override
          public Pending read(Buffer from, long offset, Pinned to, int bytes) {
            return transfer(copyQueue, false, to, from, offset, bytes);
          }
        });
  }

  private Pending transfer(
      TornadoQueue on, boolean up, Pinned pinned, Buffer memory, long offset, int bytes) {
    TornadoBuffer buffer = range(memory, offset, bytes);
    TornadoContext.Host host = (TornadoContext.Host) pinned;
    requireRoom(host, bytes);
    if (bytes == 0) {
      return () -> {};
    }
    return guard.get(
        () -> {
          long copy;
          long issued;
          synchronized (on) {
            copy = on.copy(up, host, buffer.handle() + offset, bytes);
            issued = on.issued();
          }
          return () -> guard.await(() -> on.await(copy, issued));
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
      long copy = queue.copy(false, host, buffer.handle() + offset, bytes);
      try {
        queue.finish(copy, issued);
      } catch (DeviceException e) {
        throw guard.lost(e);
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
    return guard.get(() -> compiler.compile(source, entry));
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
          copyQueue.close();
          queue.close();
          buffers.forEach(this::release);
          compiler.close();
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
