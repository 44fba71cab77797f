package dev.updraft.residency;

import dev.updraft.ir.Refusal;
import dev.updraft.ir.Refused;
import dev.updraft.residency.NativeClass.Field;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.MappedByteBuffer;
import java.util.Objects;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Finds the off-heap memory behind buffers and segments. It reads the JDK's fields, because the
 * agent is compiled for a JDK without segments, and because no API tells who owns the memory.
 */
public final class NativeMemory {
  private static volatile @Nullable NativeMemory shared;

  private final MethodHandles.Lookup trusted;
  private final ClassValue<NativeClass> classes =
      new ClassValue<>() {
        @Override
        protected NativeClass computeValue(Class<?> type) {
          return new NativeClass(trusted, type);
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
    return NativeClass.isSegment(value.getClass());
  }

  /**
   * The array that holds the data of a buffer or a segment, or null if the data is off the heap.
   */
  public @Nullable Object arrayOf(Object data) {
    NativeClass type = classOf(data);
    if (!(data instanceof Buffer buffer)) {
      return type.isHeapSegment ? type.get(data, Field.BASE) : null;
    }
    if (buffer.isDirect()) {
      return null;
    }
    Object holder = type.isViewOfBytes ? type.required(buffer, Field.BB) : buffer;
    return classOf(holder).get(holder, Field.HB);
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
    NativeClass type = classOf(data);
    if (data instanceof Buffer buffer) {
      long from = (long) type.required(buffer, Field.ADDRESS);
      long bytes = (long) length.applyAsInt(buffer) * HostElements.typeOf(data).bytes();
      return within(buffer, from, from + bytes);
    }
    long from = (long) type.required(data, Field.MIN);
    return within(data, from, from + (long) type.required(data, Field.LENGTH));
  }

  /** Follows slices and views back to what owns the memory. */
  private NativeSpan within(Object data, long from, long to) {
    NativeClass type = classOf(data);
    if (data instanceof Buffer buffer) {
      Object segment = type.get(buffer, Field.SEGMENT);
      Object parent =
          segment != null ? segment : type.get(buffer, type.isViewOfBytes ? Field.BB : Field.ATT);
      if (parent instanceof Buffer || segment != null) {
        return within(Objects.requireNonNull(parent), from, to);
      }
      boolean isMapped = buffer instanceof MappedByteBuffer && type.get(buffer, Field.FD) != null;
      return new NativeSpan(from, to, buffer, isMapped ? buffer : null, null, null);
    }
    if (!type.isSegment) {
      throw new Refused(
          Refusal.CALL, "memory segments need JDK " + NativeClass.FIRST_JDK + " or later");
    }
    Object session = type.required(data, Field.SCOPE);
    NativeClass kind = classOf(session);
    if (kind.isHeapSession) {
      // Each call of MemorySegment.ofBuffer makes a session of its own, which holds the buffer.
      Object holder = kind.required(session, Field.REF);
      return holder instanceof Buffer
          ? within(holder, from, to)
          : new NativeSpan(from, to, holder, null, null, null);
    }
    return new NativeSpan(
        from,
        to,
        session,
        type.isMappedSegment ? type.get(data, Field.UNMAPPER) : null,
        kind.isCloseableSession ? data : null,
        (Thread) kind.get(session, Field.OWNER));
  }

  /** Whether the arena of a segment is still open. */
  public boolean isOpen(Object segment) {
    Object session = classOf(segment).required(segment, Field.SCOPE);
    return (int) classOf(session).required(session, Field.STATE) >= 0;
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

  private NativeClass classOf(Object data) {
    return classes.get(data.getClass());
  }
}
