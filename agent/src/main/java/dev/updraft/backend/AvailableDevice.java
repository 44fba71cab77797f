package dev.updraft.backend;

import java.util.function.Supplier;

/**
 * A device that a runtime has found. Listing it takes none of its resources.
 *
 * @param platform the driver or runtime that reaches it
 * @param opener throws a {@link DeviceException} if the device cannot be used after all
 */
public record AvailableDevice(
    String name, String platform, boolean gpu, long memoryBytes, Supplier<Device> opener) {
  public Device open() {
    return opener.get();
  }
}
