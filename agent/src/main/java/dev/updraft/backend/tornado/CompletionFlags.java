package dev.updraft.backend.tornado;

/**
 * Proof that CUDA launches ran, as TornadoVM does not say when the driver refuses one. Each launch
 * gets a word of pinned memory, and its kernel stores 1 there.
 */
final class CompletionFlags {
  static final int BYTES = 16 << 10;

  private static final int SLOTS = BYTES / Integer.BYTES;

  private final TornadoContext.Host memory;
  private long issued;
  private long checked;

  CompletionFlags(TornadoContext.Host memory) {
    this.memory = memory;
  }

  long issued() {
    return issued;
  }

  boolean isFull() {
    return issued - checked == SLOTS;
  }

  /** The address for the next launch. */
  long issue() {
    int offset = offset(issued++);
    memory.bytes().putInt(offset, 0);
    return memory.address() + offset;
  }

  /** Whether the first {@code count} launches, which must have ended, all ran. */
  boolean confirm(long count) {
    for (; checked < count; checked++) {
      if (memory.bytes().getInt(offset(checked)) != 1) {
        return false;
      }
    }
    return true;
  }

  /** Takes the last completion flag back if its launch, which must have ended, did not run. */
  boolean withdrawLastIfUnused() {
    boolean unused = memory.bytes().getInt(offset(issued - 1)) != 1;
    if (unused) {
      issued--;
    }
    return unused;
  }

  private static int offset(long launch) {
    return (int) (launch % SLOTS) * Integer.BYTES;
  }
}
