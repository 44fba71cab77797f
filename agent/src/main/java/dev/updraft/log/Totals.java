package dev.updraft.log;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Sums over the events of a site, an array or a whole run. Not safe for several threads. */
public final class Totals {
  private static final int MOST_DEVICES = 16;

  /** How often something happened, with how many bytes, in how much time. */
  public record Sum(long count, long bytes, long nanos) {
    public static final Sum ZERO = new Sum(0, 0, 0);

    public Sum plus(long moreBytes, long moreNanos) {
      return new Sum(count + 1, bytes + moreBytes, nanos + moreNanos);
    }
  }

  private final Map<String, String> devices = new TreeMap<>();
  private Sum launches = Sum.ZERO;
  private Sum uploads = Sum.ZERO;
  private Sum downloads = Sum.ZERO;
  private Sum saved = Sum.ZERO;
  private Sum compiles = Sum.ZERO;
  private long fallbacks;
  private long originalNanos;
  private long uncomparedNanos;

  public void add(Event event) {
    if (event instanceof Event.Launch launch) {
      launches = launches.plus(0, launch.nanos());
      originalNanos += launch.original();
      uncomparedNanos += launch.original() == 0 ? launch.nanos() : 0;
      if (devices.size() < MOST_DEVICES) {
        devices.put(launch.device(), launch.backend());
      }
    } else if (event instanceof Event.Transfer transfer && transfer.up()) {
      uploads = uploads.plus(transfer.bytes(), transfer.nanos());
    } else if (event instanceof Event.Transfer transfer) {
      downloads = downloads.plus(transfer.bytes(), transfer.nanos());
    } else if (event instanceof Event.Wait) {
      launches = new Sum(launches.count(), 0, launches.nanos() + event.nanos());
    } else if (event instanceof Event.Present present) {
      saved = saved.plus(present.bytes(), 0);
    } else if (event instanceof Event.Compile compile) {
      compiles = compiles.plus(0, compile.nanos());
    } else if (event instanceof Event.Fallback fallback) {
      fallbacks += fallback.count();
    }
  }

  /** Where the launches ran, each as {@code backend (device)}. */
  public List<String> devices() {
    return devices.entrySet().stream()
        .map(device -> device.getValue() + " (" + device.getKey() + ")")
        .toList();
  }

  public Sum launches() {
    return launches;
  }

  /** The time that the original loops would have taken for the launches, where that is known. */
  public long originalNanos() {
    return originalNanos;
  }

  /** The time of the launches whose original loop had not been timed. */
  public long uncomparedNanos() {
    return uncomparedNanos;
  }

  /** Whether the original's time is known for all launches. */
  public boolean isCompared() {
    return originalNanos > 0 && uncomparedNanos == 0;
  }

  public Sum uploads() {
    return uploads;
  }

  public Sum downloads() {
    return downloads;
  }

  /** The copies that were not needed. */
  public Sum saved() {
    return saved;
  }

  public Sum compiles() {
    return compiles;
  }

  /** The entries that ran the original loop. */
  public long fallbacks() {
    return fallbacks;
  }

  public long transferNanos() {
    return uploads.nanos() + downloads.nanos();
  }

  /** One line that leaves out what did not happen. */
  public String describe() {
    StringBuilder line = new StringBuilder(Units.count(launches.count(), "launch", "launches"));
    if (launches.count() > 0) {
      line.append(" in ").append(Units.time(launches.nanos()));
      line.append(" on ").append(String.join(", ", devices()));
    }
    if (uploads.count() + downloads.count() > 0) {
      line.append("; ").append(Units.bytes(uploads.bytes())).append(" up and ");
      line.append(Units.bytes(downloads.bytes())).append(" down in ");
      line.append(Units.time(transferNanos()));
    }
    if (saved.count() > 0) {
      line.append("; ").append(Units.bytes(saved.bytes())).append(" of copies saved");
    }
    if (compiles.count() > 0) {
      line.append("; ").append(Units.time(compiles.nanos())).append(" compiling");
    }
    if (fallbacks > 0) {
      line.append("; ").append(Units.count(fallbacks, "entry", "entries"));
      line.append(" ran the original loop");
    }
    return line.toString();
  }
}
