package dev.updraft.log;

import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The log of a running agent: the file, standard error and JFR. */
public final class AgentLog extends Log {
  private static final int MOST_WARNINGS = 200;

  /**
   * Repeated fallbacks are written when their total first reaches 1, this number, its square and so
   * on.
   */
  private static final int REPEAT_FACTOR = 16;

  private final Consumer<String> console;
  private final boolean info;
  private final Set<String> warned = new LinkedHashSet<>();
  private final Map<String, Map<String, Repeats>> fallbacks = new ConcurrentHashMap<>();
  private final Totals totals = new Totals();
  private final @Nullable LogFile file;
  private volatile boolean exiting;
  private volatile @Nullable String lastSite;

  /** A log whose file may grow without a limit. */
  public AgentLog(@Nullable Path file, boolean info, Consumer<String> console) {
    this(file, Long.MAX_VALUE, info, console);
  }

  /**
   * Creates the file at once, or warns that it cannot.
   *
   * @param mostBytes the size at which the file is rotated
   * @param console takes whole messages for standard error
   */
  public AgentLog(@Nullable Path file, long mostBytes, boolean info, Consumer<String> console) {
    this.console = console;
    this.info = info;
    this.file = file == null ? null : new LogFile(file, mostBytes, this);
  }

  @Override
  public boolean recording() {
    return info || (file != null && file.isOpen()) || FlightEvents.wanted();
  }

  @Override
  public void warn(String message) {
    String text;
    synchronized (warned) {
      if (warned.size() > MOST_WARNINGS || !warned.add(message)) {
        return;
      }
      text = warned.size() > MOST_WARNINGS ? "further warnings are left out" : message;
    }
    console.accept("updraft: warning: " + text);
  }

  /** The warnings so far, in order. */
  public List<String> warnings() {
    synchronized (warned) {
      return List.copyOf(warned);
    }
  }

  @Override
  public void info(String text) {
    if (info) {
      console.accept(text);
    }
  }

  @Override
  public void beginLaunch() {
    if (FlightEvents.wanted()) {
      FlightEvents.Begun.launch();
    }
  }

  @Override
  public void beginTransfer() {
    if (FlightEvents.wanted()) {
      FlightEvents.Begun.transfer();
    }
  }

  /** Notes in the log how long the program has run. A log without events stays empty. */
  public void markEnd() {
    String site = lastSite;
    if (site != null) {
      add(new Event.End(site));
    }
  }

  @Override
  void add(Event event) {
    synchronized (totals) {
      totals.add(event);
    }
    if (file != null) {
      lastSite = event.site();
      file.write(event);
    }
    if (FlightEvents.wanted()) {
      FlightEvents.commit(event);
    }
  }

  @Override
  public void fallback(String site, String reason, String detail) {
    Map<String, Repeats> ofSite = fallbacks.get(site);
    Repeats repeats = ofSite == null ? null : ofSite.get(reason);
    if (repeats == null) {
      repeats =
          fallbacks
              .computeIfAbsent(site, key -> new ConcurrentHashMap<>())
              .computeIfAbsent(reason, key -> new Repeats(site, reason));
    }
    repeats.count(detail);
  }

  /** The totals so far, in one line. */
  public String summary() {
    flushFallbacks();
    synchronized (totals) {
      return totals.describe();
    }
  }

  /**
   * Writes the fallbacks that are not written yet, and the summary. The file stays open for other
   * shutdown hooks.
   */
  public void exit() {
    exiting = true;
    flushFallbacks();
    if (info) {
      info("updraft: " + summary());
    }
  }

  /** Ends the log while the JVM runs on. */
  public void close() {
    exit();
    if (file != null) {
      file.close();
    }
  }

  private void flushFallbacks() {
    for (Map<String, Repeats> ofSite : fallbacks.values()) {
      for (Repeats repeats : ofSite.values()) {
        repeats.flush();
      }
    }
  }

  /** The fallbacks of one site for one reason. The counts that it writes add up to all of them. */
  private final class Repeats {
    private final String site;
    private final String reason;
    private final AtomicLong seen = new AtomicLong();
    private volatile long due = 1;
    private String latestDetail = "";
    private long written;

    Repeats(String site, String reason) {
      this.site = site;
      this.reason = reason;
    }

    void count(String detail) {
      latestDetail = detail;
      if (seen.incrementAndGet() >= due || exiting) {
        flush();
      }
    }

    synchronized void flush() {
      long total = seen.get();
      if (written == 0 && total > 0 && info) {
        info(site, "an entry was not offloaded: " + latestDetail);
      }
      if (total > written) {
        add(new Event.Fallback(site, reason, latestDetail, total - written));
        written = total;
        due = total * REPEAT_FACTOR;
      }
    }
  }
}
