package dev.updraft.tools.report;

import dev.updraft.log.Totals;
import dev.updraft.log.Units;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What a reader of the report wants to know first.
 *
 * @param gain what the agent saved or cost
 * @param parts where the run's time went, or nothing if the logs do not say how long it ran
 * @param next the best thing to try
 */
record Answer(String gain, List<Part> parts, String next) {
  /** A share of the run's time. {@code style} is its class in the page. */
  record Part(String label, String style, long nanos) {}

  static Answer of(LogSummary summary, List<Tip> tips) {
    Totals totals = summary.totals;
    List<Part> parts =
        Stream.of(
                new Part("offloaded loops", "kernels", totals.launches().nanos()),
                new Part("uploads", "uploads", totals.uploads().nanos()),
                new Part("downloads", "downloads", totals.downloads().nanos()),
                new Part("other code", "compiles", summary.runNanos() - summary.offloadedNanos()))
            .filter(part -> part.nanos > 0 && summary.runNanos() > 0)
            .toList();
    String next =
        !tips.isEmpty()
            ? tips.get(0).describe()
            : 2 * summary.offloadedNanos() < summary.runNanos()
                ? "most of the time is spent outside the offloaded loops. The tune command says"
                    + " where"
                : "nothing in this log stands out";
    return new Answer(gain(summary), parts, next);
  }

  /** Where the time went, in one sentence. */
  String describeParts() {
    long all = parts.stream().mapToLong(Part::nanos).sum();
    return parts.stream()
        .map(
            part ->
                "%s (%d%%) in %s"
                    .formatted(
                        Units.time(part.nanos), Math.round(100.0 * part.nanos / all), part.label))
        .collect(Collectors.joining(", ", "The run spent ", "."));
  }

  private static String gain(LogSummary summary) {
    Totals totals = summary.totals;
    if (totals.launches().count() == 0) {
      return "The agent saved nothing, because no loop was offloaded.";
    }
    if (totals.originalNanos() == 0) {
      return "The log does not say what the agent saved, because the original loops were not"
          + " timed.";
    }
    long saved = summary.savedNanos();
    return ("The agent %s about %s. Offloaded loops and copies took %s, and the original loops"
            + " would have taken %s. This leaves out the agent's start and its guards.")
        .formatted(
            saved < 0 ? "cost" : "saved",
            Units.time(Math.abs(saved)),
            Units.time(summary.offloadedNanos()),
            Units.time(summary.offloadedNanos() + saved));
  }
}
