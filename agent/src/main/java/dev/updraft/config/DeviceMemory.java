package dev.updraft.config;

/** How much of a device's memory the agent may hold. */
public sealed interface DeviceMemory {
  DeviceMemory DEFAULT = new Unset();

  /** The limit on a device that has {@code total} bytes. */
  long bytes(long total);

  /** The config does not say. The JVMs that use a GPU then divide 80% of it among them. */
  record Unset() implements DeviceMemory {
    @Override
    public long bytes(long total) {
      return new Share(80).bytes(total);
    }
  }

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
