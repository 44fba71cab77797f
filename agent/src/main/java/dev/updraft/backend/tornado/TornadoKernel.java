package dev.updraft.backend.tornado;

import dev.updraft.backend.Device;
import dev.updraft.backend.DeviceException;
import dev.updraft.backend.Grid;
import dev.updraft.backend.Scalar;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A kernel with the arguments that the driver holds for it. The queue's lock guards it. */
final class TornadoKernel implements Device.Kernel {
  private final Driver driver;
  private final long program;
  private final long handle;
  private final boolean cached;
  private final @Nullable Object[] held;
  private final Set<Long> shapesThatRan = new HashSet<>();
  private final ByteBuffer value = ByteBuffer.allocate(Long.BYTES).order(ByteOrder.LITTLE_ENDIAN);

  TornadoKernel(Driver driver, long program, long handle, int parameters, boolean cached) {
    this.driver = driver;
    this.program = program;
    this.handle = handle;
    this.cached = cached;
    held = new Object[parameters];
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
    int first = driver.isCuda() ? 1 : 0;
    for (int i = 0; i < held.length; i++) {
      Object argument = arguments.get(i);
      Scalar scalar =
          argument instanceof TornadoBuffer buffer
              ? new Scalar(buffer.handle(), Long.BYTES)
              : Scalar.of(argument);
      // A new buffer may have the handle of a freed one, and must still be set.
      Object identity = argument instanceof TornadoBuffer ? argument : scalar;
      if (!identity.equals(held[i])) {
        set(first + i, scalar);
        held[i] = identity;
      }
    }
  }

  /** See {@link Signature#withReceipt}. */
  void setReceipt(long address) {
    set(0, new Scalar(address, Long.BYTES));
  }

  boolean hasRunAs(Grid grid) {
    return shapesThatRan.contains(shape(grid));
  }

  void ranAs(Grid grid) {
    shapesThatRan.add(shape(grid));
  }

  void release() {
    driver.call(Call.RELEASE_KERNEL, handle);
    driver.call(Call.RELEASE_PROGRAM, program);
  }

  private void set(int index, Scalar scalar) {
    byte[] bytes = value.putLong(0, scalar.bits()).array();
    driver.call(Call.SET_ARGUMENT, handle, index, (long) scalar.bytes(), bytes);
  }

  private static long shape(Grid grid) {
    return (long) grid.width() << Integer.SIZE | grid.height();
  }
}
