package dev.updraft.weaving.hooks;

import dev.updraft.ir.Refused;
import dev.updraft.residency.NativeMemory;
import dev.updraft.residency.scope.Scope;
import java.lang.ref.WeakReference;
import java.nio.Buffer;
import org.jspecify.annotations.Nullable;

/**
 * Guards a call that reads one number from a buffer or a segment. Only that object's data comes
 * home, and all copies on the device stay current.
 */
final class BufferRead {
  /** The host has had all of an object's data since a scope's launch with this number. */
  private record Current(WeakReference<Object> data, WeakReference<Scope> scope, long launches) {}

  private @Nullable Current last;

  /** Returns false if the data cannot be found, so that the call counts as unknown. */
  boolean prepare(RegionFrame frame, Object data, String site) {
    Scope scope = frame.region.scope();
    Current known = last;
    if (known != null
        && known.data.refersTo(data)
        && known.scope.refersTo(scope)
        && known.launches == scope.launches()) {
      return true;
    }
    if (!(data instanceof Buffer || NativeMemory.isSegment(data))
        || !frame.method.environment.mayWork()) {
      return false;
    }
    try {
      NativeMemory memory = frame.method.environment.nativeMemory();
      Object array = memory.arrayOf(data);
      if (array != null) {
        scope.readAll(array, site);
      } else {
        scope.views().read(memory.wholeSpanOf(data), site);
      }
      last = new Current(new WeakReference<>(data), new WeakReference<>(scope), scope.launches());
      return true;
    } catch (Refused | OutOfMemoryError unknownLayoutOrNoHeap) {
      return false;
    }
  }
}
