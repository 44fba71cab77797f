package dev.updraft.backend.tornado;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.function.Consumer;

/** Reads the arrays that TornadoVM's queries fill. A failed query leaves its array as it was. */
final class QueryResult {
  private static final int LONGEST_TEXT = 1 << 18;

  private QueryResult() {}

  /** An unsigned answer of up to 64 bits, or 0. */
  static long number(Consumer<byte[]> query) {
    byte[] answer = new byte[Long.BYTES];
    query.accept(answer);
    return ByteBuffer.wrap(answer).order(ByteOrder.LITTLE_ENDIAN).getLong();
  }

  /** A status, where 0 is success. A failed query gives -1. */
  static int status(Consumer<byte[]> query) {
    byte[] answer = {-1, -1, -1, -1};
    query.accept(answer);
    return ByteBuffer.wrap(answer).order(ByteOrder.LITTLE_ENDIAN).getInt();
  }

  static String text(Consumer<byte[]> query) {
    byte[] answer = new byte[LONGEST_TEXT];
    query.accept(answer);
    int length = 0;
    while (length < answer.length && answer[length] != 0) {
      length++;
    }
    return new String(answer, 0, length, StandardCharsets.UTF_8).strip();
  }
}
