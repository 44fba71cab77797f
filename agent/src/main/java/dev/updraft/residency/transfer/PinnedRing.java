package dev.updraft.residency.transfer;

import dev.updraft.backend.Device;
import dev.updraft.backend.Device.Pinned;
import dev.updraft.residency.stream.Command;
import dev.updraft.residency.stream.CommandStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.jspecify.annotations.Nullable;

/**
 * Pinned chunks that one copy at a time uses in turn. Each is pinned at its first use, and keeps
 * the event of the last command that used it.
 */
final class PinnedRing {
  private final CommandStream stream;
  private final int chunkBytes;
  private final @Nullable Pinned[] chunks;
  private final CommandStream.@Nullable Event[] events;
  private long nextTurn;

  PinnedRing(CommandStream stream, int size, int chunkBytes) {
    this.stream = stream;
    this.chunkBytes = chunkBytes;
    chunks = new Pinned[size];
    events = new CommandStream.Event[size];
  }

  /** Reserves so many turns, and returns the first. */
  long reserve(long turns) {
    nextTurn += turns;
    return nextTurn - turns;
  }

  /** The chunk for a turn, once its last command has ended. */
  Pinned take(long turn) {
    int slot = slot(turn);
    await(slot);
    Pinned chunk = chunks[slot];
    if (chunk == null) {
      chunk = stream.device().pin(chunkBytes);
      chunks[slot] = chunk;
    }
    return chunk;
  }

  void write(long turn, Device.Buffer to, long offset, int bytes) {
    events[slot(turn)] = stream.submit(new Command.Upload(take(turn), to, offset, bytes));
  }

  void read(long turn, Device.Buffer from, long offset, int bytes) {
    events[slot(turn)] = stream.submit(new Command.Download(from, offset, take(turn), bytes));
  }

  void pinAll() {
    for (int slot = 0; slot < chunks.length; slot++) {
      take(slot);
    }
  }

  /** Waits for the commands of all chunks. */
  void settle() {
    for (int slot = 0; slot < events.length; slot++) {
      await(slot);
    }
  }

  static ByteBuffer view(Pinned chunk, int offset, int bytes) {
    return chunk.bytes().slice(offset, bytes).order(ByteOrder.nativeOrder());
  }

  private int slot(long turn) {
    return (int) (turn % chunks.length);
  }

  private void await(int slot) {
    CommandStream.Event event = events[slot];
    if (event != null) {
      events[slot] = null;
      event.await();
    }
  }
}
