package dev.updraft.residency;

import dev.updraft.ir.Refusal;
import dev.updraft.ir.Refused;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.MappedByteBuffer;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Finds the off-heap memory behind buffers and segments. It reads the JDK's fields, because the
 * agent is compiled for a JDK without segments, and because no API tells who owns the memory.
 */
public final class NativeMemory {
  /** Before it segments were a preview or incubating, and had other fields. */
  private static final int FIRST_JDK = 22;

  private static final String FOREIGN = "jdk.internal.foreign.";

  private static volatile @Nullable NativeMemory shared;

  private final MethodHandles.Lookup trusted;
  private final ClassValue<Map<String, MethodHandle>> getters =
      new ClassValue<>() {
        @Override
        protected Map<String, MethodHandle> computeValue(Class<?> type) {
          return new ConcurrentHashMap<>();
        }
      };

  private NativeMemory(MethodHandles.Lookup trusted) {
    this.trusted = trusted;
  }

  /** Most programs have no off-heap data, so the one instance is made when some is first met. */
  public static NativeMemory shared(MethodHandles.Lookup trusted) {
    NativeMemory known = shared;
    if (known == null) {
      known = new NativeMemory(trusted);
      shared = known;
    }
    return known;
  }

  public static boolean isSegment(Object value) {
    String name = value.getClass().getName();
    return name.startsWith(FOREIGN)
        && name.contains("MemorySegmentImpl")
        && Runtime.version().feature() >= FIRST_JDK;
  }

  /**
   * The array that holds the data of a buffer or a segment, or null if the data is off the heap.
   */
  public @Nullable Object arrayOf(Object data) {
    if (!(data instanceof Buffer buffer)) {
      return data.getClass().getName().contains("HeapMemory") ? field(data, "base") : null;
    }
    if (buffer.isDirect()) {
      return null;
    }
    return field(isViewOfBytes(buffer) ? required(buffer, "bb") : buffer, "hb");
  }

  /**
   * The bytes of a native segment, or of a direct buffer up to its limit. Throws {@link Refused} if
   * this JDK keeps them in another way.
   */
  public NativeSpan spanOf(Object data) {
    return spanOf(data, Buffer::limit);
  }

  /** The same up to a buffer's capacity, which no later change of its limit can pass. */
  public NativeSpan wholeSpanOf(Object data) {
    return spanOf(data, Buffer::capacity);
  }

  private NativeSpan spanOf(Object data, ToIntFunction<Buffer> length) {
    if (data instanceof Buffer buffer) {
      long from = (long) required(buffer, "address");
      return within(
          buffer,
          from,
          from + (long) length.applyAsInt(buffer) * HostElements.typeOf(data).bytes());
    }
    long from = (long) required(data, "min");
    return within(data, from, from + (long) required(data, "length"));
  }

  /** Follows slices and views back to what owns the memory. */
  private NativeSpan within(Object data, long from, long to) {
    if (data instanceof Buffer buffer) {
      Object parent = field(buffer, "segment");
      parent = parent != null ? parent : field(buffer, isViewOfBytes(buffer) ? "bb" : "att");
      if (parent instanceof Buffer || field(buffer, "segment") != null) {
        return within(Objects.requireNonNull(parent), from, to);
      }
      boolean isMapped = buffer instanceof MappedByteBuffer && field(buffer, "fd") != null;
      return new NativeSpan(from, to, buffer, isMapped ? buffer : null, null, null);
    }
    if (!isSegment(data)) {
      throw new Refused(Refusal.CALL, "memory segments need JDK " + FIRST_JDK + " or later");
    }
    Object session = required(data, "scope");
    String kind = session.getClass().getName().substring(FOREIGN.length());
    if (kind.endsWith("HeapSession")) {
      // Each call of MemorySegment.ofBuffer makes a session of its own, which holds the buffer.
      Object holder = required(session, "ref");
      return holder instanceof Buffer
          ? within(holder, from, to)
          : new NativeSpan(from, to, holder, null, null, null);
    }
    boolean isMapped = data.getClass().getName().contains("Mapped");
    boolean closes = kind.equals("ConfinedSession") || kind.equals("SharedSession");
    return new NativeSpan(
        from,
        to,
        session,
        isMapped ? field(data, "unmapper") : null,
        closes ? data : null,
        (Thread) field(session, "owner"));
  }

  /** Whether the arena of a segment is still open. */
  public boolean isOpen(Object segment) {
    return (int) required(required(segment, "scope"), "state") >= 0;
  }

  /**
   * A buffer over some of the bytes, which any thread may use. If another thread can close their
   * arena the buffer belongs to that arena too, so that a copy throws rather than touch freed
   * memory. A confined arena can only be closed by the thread that the agent is working for.
   */
  ByteBuffer bytes(NativeSpan span, long offset, int length) {
    try {
      Class<?> segment = Buffer.class.getDeclaredField("segment").getType();
      MethodType type =
          MethodType.methodType(void.class, long.class, int.class, Object.class, segment);
      return (ByteBuffer)
          trusted
              .findConstructor(Class.forName("java.nio.DirectByteBuffer"), type)
              .invoke(
                  span.from() + offset, length, null, span.owner() == null ? span.segment() : null);
    } catch (Error e) {
      throw e;
    } catch (Throwable e) {
      throw new Refused(Refusal.CALL, "this JDK cannot show off-heap memory as a buffer: " + e);
    }
  }

  private static boolean isViewOfBytes(Buffer buffer) {
    return buffer.getClass().getName().startsWith("java.nio.ByteBufferAs");
  }

  private Object required(Object holder, String name) {
    return Objects.requireNonNull(field(holder, name));
  }

  private @Nullable Object field(Object holder, String name) {
    Map<String, MethodHandle> known = getters.get(holder.getClass());
    MethodHandle getter = known.get(name);
    if (getter == null) {
      getter = getter(holder.getClass(), name);
      known.put(name, getter);
    }
    try {
      return (Object) getter.invokeExact(holder);
    } catch (RuntimeException | Error e) {
      throw e;
    } catch (Throwable e) {
      throw new IllegalStateException(e);
    }
  }

  private MethodHandle getter(Class<?> start, String name) {
    for (Class<?> type = start; type != null; type = type.getSuperclass()) {
      try {
        return trusted
            .unreflectGetter(type.getDeclaredField(name))
            .asType(MethodType.methodType(Object.class, Object.class));
      } catch (ReflectiveOperationException e) {
        // A superclass may declare it.
        continue;
      }
    }
    throw new Refused(Refusal.CALL, "this JDK's " + start.getName() + " has no " + name);
  }
}
