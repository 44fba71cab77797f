package dev.updraft.log;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** A log that keeps what it is told, in order, and folds no fallbacks. */
public final class MemoryLog extends Log {
  private final List<Event> events = new ArrayList<>();
  private final Set<String> warnings = new LinkedHashSet<>();
  private final List<String> infos = new ArrayList<>();

  @Override
  public boolean recording() {
    return true;
  }

  @Override
  public synchronized void warn(String message) {
    warnings.add(message);
  }

  @Override
  public synchronized void info(String text) {
    infos.add(text);
  }

  @Override
  synchronized void add(Event event) {
    events.add(event);
  }

  public synchronized List<Event> events() {
    return List.copyOf(events);
  }

  public <T extends Event> List<T> events(Class<T> type) {
    return events().stream().filter(type::isInstance).map(type::cast).toList();
  }

  /** The events with a name such as {@code "alloc"}. */
  public List<Event> events(String name) {
    return events().stream().filter(event -> event.name().equals(name)).toList();
  }

  public long bytesUploaded() {
    return bytesMoved(true);
  }

  public long bytesDownloaded() {
    return bytesMoved(false);
  }

  public synchronized List<String> warnings() {
    return List.copyOf(warnings);
  }

  public synchronized List<String> infos() {
    return List.copyOf(infos);
  }

  /** Forgets everything so far. */
  public synchronized void clear() {
    events.clear();
    warnings.clear();
    infos.clear();
  }

  private long bytesMoved(boolean up) {
    return events(Event.Transfer.class).stream()
        .filter(transfer -> transfer.up() == up)
        .mapToLong(Event.Transfer::bytes)
        .sum();
  }
}
