package dev.updraft.backend.tornado;

import dev.updraft.backend.Device;
import dev.updraft.backend.DeviceException;
import dev.updraft.backend.Grid;
import dev.updraft.backend.ScalarArgument;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A CUDA kernel with the arguments that TornadoVM holds for it. The queue's lock guards it. */
final class TornadoKernel implements Device.Kernel {

  private final QueueCalls calls;

  private final long handle;
  private final boolean cached;
  private final @Nullable Object[] held;
  private final long[] heldBits;
  private final ByteBuffer value = ByteBuffer.allocate(Long.BYTES).order(ByteOrder.LITTLE_ENDIAN);
  private long[] shapesThatRan = {};

  TornadoKernel(QueueCalls calls, long handle, int parameters, boolean cached) {
    this.calls = calls;
    this.handle = handle;
    this.cached = cached;
    held = new Object[parameters];
    heldBits = new long[parameters];
  }

  @Override
  public boolean cached() {
    return cached;
  }

  long handle() {
    return handle;
  }

  void setArguments(List<Object> arguments) {
    if (arguments.size() != held.length) {
      throw new DeviceException(
          "a kernel of " + held.length + " parameters was given " + arguments.size());
    }

    for (int i = 0; i < held.length; i++) {
      Object argument = arguments.get(i);
      long bits =
          argument instanceof TornadoBuffer buffer
              ? buffer.handle()
              : ScalarArgument.bits(argument);
      // A new buffer may have the handle of a freed one, and equal NaNs may differ in their bits.
      if (!argument.equals(held[i]) || bits != heldBits[i]) {
        held[i] = null;
        set(1 + i, bits, ScalarArgument.bytes(argument));
        held[i] = argument;
        heldBits[i] = bits;
      }
    }
  }

  /** See {@link KernelSignature#withCompletionFlag}. */
  void setCompletionFlag(long address) {
    set(0, address, Long.BYTES);
  }

  boolean hasRunAs(Grid grid) {
    for (long shape : shapesThatRan) {
      if (shape == shape(grid)) {
        return true;
      }
    }
    return false;
  }

  void ranAs(Grid grid) {
    shapesThatRan = Arrays.copyOf(shapesThatRan, shapesThatRan.length + 1);
    shapesThatRan[shapesThatRan.length - 1] = shape(grid);
  }

  private void set(int index, long bits, int bytes) {
    calls.setArgument(handle, index, bytes, value.putLong(0, bits).array());
  }

  private static long shape(Grid grid) {
    return (long) grid.width() << Integer.SIZE | grid.height();
  }
}
