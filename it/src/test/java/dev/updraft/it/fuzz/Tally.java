package dev.updraft.it.fuzz;

import dev.updraft.it.fuzz.Bench.Result;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Counts what the programs did, because agreeing with the JVM is easy for loops that stay on it.
 */
final class Tally {
  private static final Pattern EVENT = Pattern.compile("\"event\":\"(launch|refuse|fallback)\"");
  private static final Pattern PROGRAM = Pattern.compile("\"site\":\"generated\\.(P\\d+)");
  private static final Pattern CAUSE = Pattern.compile("\"(?:backend|reason)\":\"([^\"]*)");

  /** What a GPU's schedules do to a parallel nest. */
  static final Set<String> TRANSFORMATIONS =
      Set.of(
          "register tiling",
          "local-memory tiling",
          "cooperative reduction",
          "temporal blocking",
          "unrolling");

  /** What makes a nest parallel that is not so as it was written. */
  static final Set<String> RESTRUCTURINGS =
      Set.of(
          "scalar expansion",
          "distribution",
          "interchange",
          "wavefront",
          "fusion and hyperplanes",
          "right-looking blocks",
          "index-set splitting",
          "delayed stores",
          "reduction in order",
          "scan",
          "bucketing",
          "loop on the host",
          "first match");

  /** The two kinds of kernel fusion in a peeled iteration. */
  static final Set<String> FUSIONS = Set.of("one work-group", "a work-group for each iteration");

  /** The schedule of a GPU for sums by groups. */
  static final String COMPACTION = "compaction";

  /** The schedule of a GPU for searches among sums. */
  static final String JAMMED = "iterations jammed";

  private static final Pattern TRANSFORMATION =
      Pattern.compile(
          Stream.of(TRANSFORMATIONS, RESTRUCTURINGS, FUSIONS, Set.of(COMPACTION, JAMMED))
              .flatMap(Set::stream)
              .collect(Collectors.joining("|")));

  private final Map<String, Integer> programsByEvent = new TreeMap<>();
  private final Map<String, Integer> kernelsByTransformation = new TreeMap<>();
  private final Set<String> peeledInBatch = new HashSet<>();
  private int programs;
  private int peeled;
  private int throwing;
  private int differing;
  private long launches;

  void add(List<Result> results, List<Path> logs) throws IOException {
    for (Result result : results) {
      programs += result.error() == null ? 1 : 0;
      throwing += result.error() == null && result.plain().contains(" threw ") ? 1 : 0;
      differing += result.differs() ? 1 : 0;
    }
    peeled += peeledInBatch.size();
    peeledInBatch.clear();
    Set<String> seen = new HashSet<>();
    for (Path log : logs) {
      for (String line : Files.readAllLines(log)) {
        Matcher event = EVENT.matcher(line);
        Matcher program = PROGRAM.matcher(line);
        Matcher cause = CAUSE.matcher(line);
        if (event.find() && program.find() && cause.find()) {
          String key = event.group(1) + " " + cause.group(1);
          launches += event.group(1).equals("launch") ? 1 : 0;
          if (seen.add(program.group(1) + key)) {
            programsByEvent.merge(key, 1, Integer::sum);
          }
        }
      }
    }
  }

  /** Counts a kernel that has been launched, by the agent's description of its schedule. */
  void ranSchedule(String site, String schedule) {
    if (schedule.contains("peeling")) {
      peeledInBatch.add(site.split("[#$]", -1)[0]);
    }
    TRANSFORMATION
        .matcher(schedule)
        .results()
        .forEach(found -> kernelsByTransformation.merge(found.group(), 1, Integer::sum));
  }

  /** The transformations that some launched kernel has had. */
  Set<String> transformations() {
    return kernelsByTransformation.keySet();
  }

  /** The programs in which at least one loop ran to its end on a back end. */
  int offloadedTo(String backend) {
    return programsByEvent.getOrDefault("launch " + backend, 0);
  }

  /** The programs in which a peeled iteration was launched. */
  int peeled() {
    return peeled;
  }

  /** The programs in which an entry ran the original loop for a reason. */
  int declinedFor(String reason) {
    return programsByEvent.getOrDefault("fallback " + reason, 0);
  }

  @Override
  public String toString() {
    return "%d programs, %d threw, %d differ, %d peeled, %d launches; programs by event: %s; kernels: %s"
        .formatted(
            programs,
            throwing,
            differing,
            peeled,
            launches,
            programsByEvent,
            kernelsByTransformation);
  }
}
