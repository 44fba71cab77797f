package dev.updraft.residency.scope;

import dev.updraft.backend.Device;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;

/** Finds buffers that one queue of a device uses before the other is known to be done with them. */
final class QueueUsage {
  private final Map<Object, Long> lastOnMainQueue = new IdentityHashMap<>();
  private final Map<Object, Integer> openOnCopyQueue = new IdentityHashMap<>();
  private long commands;
  private long ended;
  private int conflicts;

  synchronized int conflicts() {
    return conflicts;
  }

  synchronized long commands() {
    return commands;
  }

  /** Notes that the first commands of the main queue have ended. */
  synchronized void ended(long count) {
    ended = Math.max(ended, count);
  }

  synchronized long onMainQueue(List<Object> arguments) {
    commands++;
    for (Object argument : arguments) {
      if (argument instanceof Device.Buffer && argument != Device.NO_BUFFER) {
        conflicts += openOnCopyQueue.getOrDefault(argument, 0) > 0 ? 1 : 0;
        lastOnMainQueue.put(argument, commands);
      }
    }
    return commands;
  }

  Device.Pending onMainQueue(Device.Buffer buffer, Device.Pending copy) {
    long command = onMainQueue(List.of(buffer));
    return () -> {
      copy.await();
      ended(command);
    };
  }

  synchronized Device.Pending onCopyQueue(Device.Buffer buffer, Device.Pending copy) {
    conflicts += lastOnMainQueue.getOrDefault(buffer, 0L) > ended ? 1 : 0;
    openOnCopyQueue.merge(buffer, 1, Integer::sum);
    return () -> {
      copy.await();
      synchronized (this) {
        openOnCopyQueue.merge(buffer, -1, Integer::sum);
      }
    };
  }
}
