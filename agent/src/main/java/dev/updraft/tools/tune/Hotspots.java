package dev.updraft.tools.tune;

import dev.updraft.ir.Refusal;
import dev.updraft.tools.scan.JfrProfile;
import dev.updraft.tools.scan.ScannedMethod;
import dev.updraft.weaving.rewrite.MissingGate;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Where a profile found the program, in terms of the methods that a config can mark. */
public final class Hotspots {
  static final Hotspots NONE = new Hotspots(List.of());

  /** Below this share of the samples, a method is not worth marking. */
  private static final double LEAST_SHARE = 0.01;

  /** Fewer samples than this may be chance. */
  private static final int FEWEST_SAMPLES = 3;

  private static final List<String> JDK = List.of("java/", "javax/", "jdk/", "sun/", "com/sun/");

  private static final String IN_JDK = "the JDK's own code";

  /**
   * A method of the program on a stack.
   *
   * @param pattern its name in a config
   * @param loops the sites of its loops around the line that was running, the innermost first
   */
  record Call(String pattern, boolean isPublic, boolean isMain, List<String> loops) {}

  /** The program's part of a stack, the innermost call first, and how often it was sampled. */
  record Sample(List<Call> calls, long count) {}

  /** A loop or a method, its share of the samples, and why it stays on the JVM if that is known. */
  record Spot(String name, double share, String why) {}

  private final List<Sample> samples;
  private final long total;

  Hotspots(List<Sample> samples) {
    this.samples = samples;
    total = samples.stream().mapToLong(Sample::count).sum();
  }

  /**
   * Reads the recordings of a run. Samples within the agent are left out, as its log has that time.
   *
   * @param directory the program's working directory
   */
  static Hotspots read(List<Path> recordings, Path directory) throws IOException {
    JfrProfile profile = new JfrProfile(recordings);
    LoopLines lines = LoopLines.read(profile, directory);
    Map<ScannedMethod, Optional<String>> patterns = new HashMap<>();
    List<Sample> samples = new ArrayList<>();
    profile
        .stacks()
        .forEach(
            (stack, count) -> {
              List<Call> calls = new ArrayList<>();
              for (JfrProfile.StackFrame frame : stack) {
                ScannedMethod method = frame.method();
                if (method.owner().startsWith("dev/updraft/")) {
                  return;
                }
                if (JDK.stream().noneMatch(method.owner()::startsWith)) {
                  patterns
                      .computeIfAbsent(method, ScannedMethod::pattern)
                      .ifPresent(pattern -> calls.add(call(pattern, frame, lines)));
                }
              }
              samples.add(new Sample(calls, count));
            });
    return new Hotspots(samples);
  }

  private static Call call(String pattern, JfrProfile.StackFrame frame, LoopLines lines) {
    ScannedMethod method = frame.method();
    // Any line of a class that cannot be read may lie in a loop.
    List<String> loops = lines.knows(method) ? lines.around(frame) : List.of(SiteNames.of(method));
    return new Call(pattern, frame.isPublic(), method.name().equals("main"), loops);
  }

  /**
   * The methods in whose loops, or below whose loops, the time is spent. The hottest comes first.
   */
  List<String> withHotLoops() {
    return ranked(
        sample ->
            sample.calls.stream()
                .filter(call -> !call.loops.isEmpty())
                .map(Call::pattern)
                .toList());
  }

  /**
   * The outermost public methods below {@code main} that hold the time of some methods. Arrays can
   * stay on a device for as long as such a method runs.
   *
   * @param inner tests a {@code Class#method}
   */
  List<String> outermostAround(Predicate<String> inner) {
    return ranked(
        sample -> {
          List<String> outermost = List.of();
          boolean holds = false;
          for (Call call : sample.calls.stream().takeWhile(one -> !one.isMain).toList()) {
            holds |= inner.test(SiteNames.ofPattern(call.pattern));
            outermost = holds && call.isPublic ? List.of(call.pattern) : outermost;
          }
          return outermost;
        });
  }

  /** The share of the samples in a method and in what it calls. */
  double shareOfMethod(String name) {
    return share(call -> SiteNames.ofPattern(call.pattern).equals(name));
  }

  /** The share of the samples in a loop and in what it calls. */
  double shareOfLoop(String site) {
    return share(call -> call.loops.contains(site) || call.loops.contains(SiteNames.ofSite(site)));
  }

  /**
   * Where the samples lie, the hottest place first. A sample counts for the innermost loop around
   * it of which the agent has said something, and failing that for its innermost loop or method.
   */
  List<Spot> spots(Map<String, Refusal> reasons, Set<String> launched) {
    Map<String, Long> counts = new HashMap<>();
    for (Sample sample : samples) {
      List<String> loops = sample.calls.stream().flatMap(call -> call.loops.stream()).toList();
      String name =
          loops.stream()
              .filter(site -> wasLookedAt(reasons.get(site)) || launched.contains(site))
              .findFirst()
              .or(() -> loops.stream().findFirst())
              .or(
                  () ->
                      sample.calls.stream()
                          .findFirst()
                          .map(call -> SiteNames.ofPattern(call.pattern)))
              .orElse(IN_JDK);
      counts.merge(name, sample.count, Long::sum);
    }
    return hottestFirst(counts).stream()
        .map(
            name ->
                new Spot(
                    name,
                    (double) counts.getOrDefault(name, 0L) / total,
                    why(name, reasons.get(name), launched.contains(name))))
        .toList();
  }

  /**
   * A missing gate is reported of any loop in a marked method, and says nothing of those inside.
   */
  private static boolean wasLookedAt(@Nullable Refusal refusal) {
    return refusal != null && !refusal.reason().equals(MissingGate.REASON);
  }

  private static String why(String name, @Nullable Refusal refusal, boolean launched) {
    if (launched) {
      return refusal == null
          ? "it is offloaded once it is hot"
          : "some entries are offloaded, and for others " + refusal.detail();
    }
    if (refusal != null) {
      return refusal.detail();
    }
    return name.equals(SiteNames.ofSite(name))
        ? ""
        : "its entries are too short, or it was over before the agent had analysed it";
  }

  private double share(Predicate<Call> test) {
    long count =
        samples.stream()
            .filter(sample -> sample.calls.stream().anyMatch(test))
            .mapToLong(Sample::count)
            .sum();
    return (double) count / Math.max(1, total);
  }

  private List<String> ranked(Function<Sample, List<String>> credited) {
    Map<String, Long> counts = new HashMap<>();
    for (Sample sample : samples) {
      Set.copyOf(credited.apply(sample))
          .forEach(name -> counts.merge(name, sample.count, Long::sum));
    }
    return hottestFirst(counts);
  }

  private List<String> hottestFirst(Map<String, Long> counts) {
    return counts.entrySet().stream()
        .filter(entry -> entry.getValue() >= Math.max(FEWEST_SAMPLES, LEAST_SHARE * total))
        .sorted(
            Map.Entry.<String, Long>comparingByValue().reversed().thenComparing(Map.Entry::getKey))
        .map(Map.Entry::getKey)
        .toList();
  }
}
