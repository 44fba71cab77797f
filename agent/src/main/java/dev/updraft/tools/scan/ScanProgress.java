package dev.updraft.tools.scan;

import dev.updraft.log.Units;
import java.util.function.Consumer;
import java.util.function.LongSupplier;

/** Says how far a scan is, every few seconds, so that a short scan says nothing. */
final class ScanProgress {
  private static final long INTERVAL_NANOS = 3_000_000_000L;

  private final int total;
  private final Consumer<String> messages;
  private final LongSupplier clock;
  private long lastSaid;
  private int done;

  ScanProgress(int total, Consumer<String> messages, LongSupplier clock) {
    this.total = total;
    this.messages = messages;
    this.clock = clock;
    lastSaid = clock.getAsLong();
  }

  void advance() {
    done++;
    long now = clock.getAsLong();
    if (now - lastSaid >= INTERVAL_NANOS) {
      lastSaid = now;
      messages.accept("scanned " + Units.number(done) + " of " + Units.number(total) + " classes");
    }
  }
}
