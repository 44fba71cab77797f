package dev.updraft.tools.report;

import dev.updraft.log.Event;
import org.jspecify.annotations.Nullable;

/** The kinds of event that take time, each a row of a timeline. */
enum EventCategory {
  COMPILE("compiles"),
  UPLOAD("uploads"),
  LAUNCH("kernels"),
  DOWNLOAD("downloads");

  final String label;

  EventCategory(String label) {
    this.label = label;
  }

  /** Null for an event that takes no time. */
  static @Nullable EventCategory of(Event event) {
    if (event instanceof Event.Transfer transfer) {
      return transfer.up() ? UPLOAD : DOWNLOAD;
    }
    if (event instanceof Event.Launch || event instanceof Event.Wait) {
      return LAUNCH;
    }
    return event instanceof Event.Compile ? COMPILE : null;
  }
}
