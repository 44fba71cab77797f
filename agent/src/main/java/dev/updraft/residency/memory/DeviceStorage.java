package dev.updraft.residency.memory;

import dev.updraft.backend.Device;
import dev.updraft.section.IndexSet;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The device memory of one array.
 *
 * @param window the range of the array's indices that the buffers cover
 * @param mask one byte for each element, which a kernel sets with each conditional store
 */
public record DeviceStorage(
    IndexSet window, BufferPool.@Nullable Block data, BufferPool.@Nullable Block mask) {
  public static final DeviceStorage NONE = new DeviceStorage(IndexSet.EMPTY, null, null);

  public boolean isAllocated() {
    return data != null;
  }

  /** The array's index of the first element in the buffers. */
  public long origin() {
    return window.first();
  }

  /** The buffer of the elements, which must have been allocated. */
  public Device.Buffer buffer() {
    return Objects.requireNonNull(data).buffer();
  }

  /** The buffer of the mask, which must have been allocated. */
  public Device.Buffer maskBuffer() {
    return Objects.requireNonNull(mask).buffer();
  }
}
