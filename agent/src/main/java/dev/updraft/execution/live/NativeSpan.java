package dev.updraft.execution.live;

import dev.updraft.ir.Element;
import dev.updraft.weaving.classes.Classes;
import java.nio.Buffer;
import java.nio.MappedByteBuffer;

/**
 * The addresses of a direct buffer's elements.
 *
 * @param mapped they show a file, whose bytes may lie at other addresses too
 */
public record NativeSpan(long from, long to, boolean mapped) {
  static NativeSpan of(Buffer buffer, Element element, Classes classes) {
    long address = classes.field(Buffer.class, "address", "J").orElseThrow().bits(buffer);
    return new NativeSpan(
        address, address + (long) buffer.limit() * element.bytes(), isMapped(buffer, classes));
  }

  boolean mayOverlap(NativeSpan other) {
    return (from < other.to && other.from < to) || (mapped && other.mapped);
  }

  /** A view or a slice holds the buffer that it was made from. */
  private static boolean isMapped(Buffer buffer, Classes classes) {
    if (buffer instanceof MappedByteBuffer
        && classes
                .field(MappedByteBuffer.class, "fd", "Ljava/io/FileDescriptor;")
                .orElseThrow()
                .reference(buffer)
            != null) {
      return true;
    }
    Object origin =
        classes
            .field(buffer.getClass(), "att", "Ljava/lang/Object;")
            .orElseThrow()
            .reference(buffer);
    return origin instanceof Buffer parent && isMapped(parent, classes);
  }
}
