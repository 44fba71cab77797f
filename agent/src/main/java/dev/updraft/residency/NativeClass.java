package dev.updraft.residency;

import dev.updraft.ir.Refusal;
import dev.updraft.ir.Refused;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A class of the JDK's buffers, segments or arenas, and the getters of its private fields. */
final class NativeClass {
  /** A field, whose name in the JDK is this one in lower case. */
  enum Field {
    ADDRESS,
    ATT,
    BASE,
    BB,
    FD,
    HB,
    LENGTH,
    MIN,
    OWNER,
    REF,
    SCOPE,
    SEGMENT,
    STATE,
    UNMAPPER
  }

  /** Before it segments were a preview or incubating, and had other fields. */
  static final int FIRST_JDK = 22;

  private static final String FOREIGN = "jdk.internal.foreign.";

  final boolean isSegment;
  final boolean isHeapSegment;
  final boolean isMappedSegment;

  /** Whether it is a buffer that shows a {@code ByteBuffer} as wider elements. */
  final boolean isViewOfBytes;

  /** Whether it is the session of an array or a buffer, and not that of an arena. */
  final boolean isHeapSession;

  final boolean isCloseableSession;

  private final MethodHandles.Lookup trusted;
  private final Class<?> type;
  private final @Nullable MethodHandle[] getters = new MethodHandle[Field.values().length];

  NativeClass(MethodHandles.Lookup trusted, Class<?> type) {
    this.trusted = trusted;
    this.type = type;
    String name = type.getName();
    isSegment = isSegment(type);
    isHeapSegment = name.contains("HeapMemory");
    isMappedSegment = name.contains("Mapped");
    isViewOfBytes = name.startsWith("java.nio.ByteBufferAs");
    isHeapSession = name.endsWith("HeapSession");
    isCloseableSession =
        name.equals(FOREIGN + "ConfinedSession") || name.equals(FOREIGN + "SharedSession");
  }

  static boolean isSegment(Class<?> type) {
    String name = type.getName();
    return name.startsWith(FOREIGN)
        && name.contains("MemorySegmentImpl")
        && Runtime.version().feature() >= FIRST_JDK;
  }

  /** As {@link #get}, for a field that is never null. */
  Object required(Object holder, Field field) {
    return Objects.requireNonNull(get(holder, field));
  }

  /** Throws {@link Refused} if this JDK has no such field. */
  @Nullable Object get(Object holder, Field field) {
    // Method handles are immutable, so threads may race to make one.
    MethodHandle getter = getters[field.ordinal()];
    if (getter == null) {
      getter = getter(field.name().toLowerCase(Locale.ROOT));
      getters[field.ordinal()] = getter;
    }
    try {
      return (Object) getter.invokeExact(holder);
    } catch (RuntimeException | Error e) {
      throw e;
    } catch (Throwable e) {
      throw new IllegalStateException(e);
    }
  }

  private MethodHandle getter(String name) {
    for (Class<?> owner = type; owner != null; owner = owner.getSuperclass()) {
      try {
        return trusted
            .unreflectGetter(owner.getDeclaredField(name))
            .asType(MethodType.methodType(Object.class, Object.class));
      } catch (ReflectiveOperationException e) {
        // A superclass may declare it.
        continue;
      }
    }
    throw new Refused(Refusal.CALL, "this JDK's " + type.getName() + " has no " + name);
  }
}
