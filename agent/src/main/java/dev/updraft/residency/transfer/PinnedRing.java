package dev.updraft.residency.transfer;

import dev.updraft.backend.Device;
import dev.updraft.backend.Device.Pending;
import dev.updraft.backend.Device.Pinned;
import dev.updraft.backend.DeviceException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.jspecify.annotations.Nullable;

/** Pinned chunks that are used in turn, each pinned at its first use and with its last copy. */
final class PinnedRing {
  private final Device device;
  private final int chunkBytes;
  private final @Nullable Pinned[] chunks;
  private final @Nullable Pending[] copies;
  private final boolean[] uploads;
  private @Nullable DeviceException lostUpload;

  PinnedRing(Device device, int size, int chunkBytes) {
    this.device = device;
    this.chunkBytes = chunkBytes;
    chunks = new Pinned[size];
    copies = new Pending[size];
    uploads = new boolean[size];
  }

  /** The chunk for a turn, once its last copy is done. */
  Pinned take(long turn) {
    int slot = slot(turn);
    await(slot);
    Pinned chunk = chunks[slot];
    if (chunk == null) {
      chunk = device.pin(chunkBytes);
      chunks[slot] = chunk;
    }
    return chunk;
  }

  void write(long turn, Device.Buffer to, long offset, int bytes) {
    copies[slot(turn)] = device.write(take(turn), to, offset, bytes);
    uploads[slot(turn)] = true;
  }

  void read(long turn, Device.Buffer from, long offset, int bytes) {
    copies[slot(turn)] = device.read(from, offset, take(turn), bytes);
    uploads[slot(turn)] = false;
  }

  /** Waits for every copy. */
  void settle() {
    requireIntact();
    for (int slot = 0; slot < copies.length; slot++) {
      await(slot);
    }
  }

  /**
   * An upload is found to have failed only after its caller has gone on, so nothing on the device
   * can be trusted from then on.
   */
  void requireIntact() {
    if (lostUpload != null) {
      throw new DeviceException(String.valueOf(lostUpload.getMessage()), lostUpload);
    }
  }

  static ByteBuffer view(Pinned chunk, int offset, int bytes) {
    return chunk.bytes().slice(offset, bytes).order(ByteOrder.nativeOrder());
  }

  private int slot(long turn) {
    return (int) (turn % chunks.length);
  }

  private void await(int slot) {
    Pending copy = copies[slot];
    if (copy == null) {
      return;
    }
    copies[slot] = null;
    try {
      copy.await();
    } catch (DeviceException e) {
      if (uploads[slot]) {
        lostUpload = e;
      }
      throw e;
    }
  }
}
