package dev.updraft.config;

/** How much of a device's memory the agent may hold. */
public sealed interface DeviceMemory {
  DeviceMemory DEFAULT = new Share(80);

  /** The limit on a device that has {@code total} bytes. */
  long bytes(long total);

  /** A share of the device's memory, such as {@code 80%}. */
  record Share(double percent) implements DeviceMemory {
    @Override
    public long bytes(long total) {
      return (long) (total * percent / 100);
    }
  }

  /** A fixed size, such as {@code 4g}. */
  record Fixed(long limit) implements DeviceMemory {
    @Override
    public long bytes(long total) {
      return Math.min(limit, total);
    }
  }
}
