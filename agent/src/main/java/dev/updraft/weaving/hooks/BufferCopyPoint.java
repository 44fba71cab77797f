package dev.updraft.weaving.hooks;

import dev.updraft.ir.Refused;
import dev.updraft.residency.NativeMemory;
import dev.updraft.residency.NativeSpan;
import dev.updraft.residency.scope.Scope;
import java.lang.reflect.Array;
import java.nio.Buffer;
import org.objectweb.asm.tree.MethodInsnNode;

/**
 * A call with which the host copies between a range of an array and a buffer or a segment. It
 * concerns only that range and the data of that object.
 */
public final class BufferCopyPoint extends HookPoint {
  private final BufferCopy copy;
  private final String why;
  private final BufferRead source = new BufferRead();

  public BufferCopyPoint(String site, BufferCopy copy, MethodInsnNode call) {
    super(site);
    this.copy = copy;
    this.why = CallPoint.cannotBeSeenInto(CallResolver.Call.of(call).toString());
  }

  /** Carries out {@link CallHooks#bufferCopy}. */
  void prepare(RegionFrame frame, Object data, int index, Object array, int from, int count) {
    if (copy.fillsArray()) {
      frame.region.written(array);
    }
    if (!frame.seesDevice() || frame.region.scope().isIdle()) {
      return;
    }
    boolean isReady;
    try {
      int length = copy.takesRange() ? count : Array.getLength(array);
      isReady =
          copy.fillsArray()
              ? prepareGet(frame, data, index, array, from, length)
              : preparePut(frame, data, array, from, length);
    } catch (Refused | OutOfMemoryError unknownLayoutOrNoHeap) {
      isReady = false;
    }
    if (!isReady) {
      frame.region.scope().writeAll(array, site);
      frame.beforeUnguardedCode(site, why);
    }
  }

  private boolean prepareGet(
      RegionFrame frame, Object data, int index, Object array, int from, int length) {
    if (!frame.method.environment.mayWork() || !source.prepare(frame, data, site)) {
      return false;
    }
    boolean isCertain =
        data instanceof Buffer buffer
            && from >= 0
            && (long) from + length <= Array.getLength(array)
            && canBeRead(frame.method.environment.nativeMemory(), buffer, index, length);
    frame.region.scope().writeRange(array, from, (long) from + length, isCertain, site);
    return true;
  }

  private boolean preparePut(RegionFrame frame, Object data, Object array, int from, int length) {
    WeavingEnvironment environment = frame.method.environment;
    if (!(data instanceof Buffer || NativeMemory.isSegment(data)) || !environment.mayWork()) {
      return false;
    }
    Scope scope = frame.region.scope();
    scope.readRange(array, from, (long) from + length, site);
    NativeMemory memory = environment.nativeMemory();
    Object backing = memory.arrayOf(data);
    if (backing != null) {
      scope.writeAll(backing, site);
    } else {
      scope.views().write(memory.wholeSpanOf(data), site);
    }
    return true;
  }

  /** Whether a read of so many elements cannot throw. A shared arena may be closed at any time. */
  private boolean canBeRead(NativeMemory memory, Buffer buffer, int index, int length) {
    int first = copy.takesIndex() ? index : buffer.position();
    if (first < 0 || (long) first + length > buffer.limit()) {
      return false;
    }
    if (!buffer.isDirect()) {
      return true;
    }
    NativeSpan span = memory.spanOf(buffer);
    Object closeable = span.segment();
    return closeable == null
        || (span.owner() == Thread.currentThread() && memory.isOpen(closeable));
  }
}
