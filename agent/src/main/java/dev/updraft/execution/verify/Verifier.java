package dev.updraft.execution.verify;

import dev.updraft.log.Log;
import dev.updraft.residency.ArrayUse;
import dev.updraft.residency.scope.PromiseCheck;
import dev.updraft.residency.scope.Residency;
import dev.updraft.residency.scope.Scope;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Reports, once for each loop, the first difference from the JVM or the first broken promise. */
public final class Verifier {
  /** One entry of a loop, which can run offloaded on any arrays of its shape. */
  @FunctionalInterface
  public interface Trial {
    /** Changes nothing but the arrays. Returns null if it did not run to its end. */
    @Nullable LoopOutcome run(Scope scope, List<ArrayUse> uses);
  }

  private final Residency residency;
  private final PromiseCheck audit;
  private final Log log;
  private final Set<String> reported = ConcurrentHashMap.newKeySet();
  private final Map<String, Double> errors = new ConcurrentHashMap<>();

  public Verifier(Residency residency, Log log) {
    this.residency = residency;
    this.log = log;
    audit = new PromiseCheck(residency);
  }

  /**
   * Runs the trial on copies, and makes the host ready for the original loop.
   *
   * @return null if the trial did not run to its end, so that there is nothing to compare
   */
  public @Nullable Comparison begin(
      Scope scope, String site, List<ArrayUse> uses, Tolerance tolerance, Trial trial) {
    audit.check(scope, uses).ifPresent(breach -> report(site, describe(breach)));
    residency.hostAccess(scope, site, uses);
    ArrayCopies copies;
    try {
      copies = new ArrayCopies(uses, null);
    } catch (OutOfMemoryError e) {
      String why = "there is no memory for copies of its arrays, so it runs on the JVM alone";
      log.warn("verify: " + site + ": " + why);
      return null;
    }
    LoopOutcome offloaded = trial.run(residency.noRegion(), copies.uses());
    if (offloaded == null) {
      return null;
    }
    if (!reported.contains(site)) {
      new DeclaredSections(residency, uses, trial, copies, offloaded, tolerance)
          .breach(scope)
          .ifPresent(breach -> report(site, breach));
    }
    return new Comparison(
        residency,
        uses,
        copies,
        offloaded,
        tolerance,
        (difference, error) -> {
          record(site, error);
          difference.ifPresent(finding -> report(site, finding + "; the JVM's result is kept"));
          residency.hostAccess(scope, site, uses);
          audit.remember(scope, site, uses);
        });
  }

  /** Logs a loop's first comparison, and each later one with a larger error. */
  private void record(String site, double error) {
    Double largest = errors.get(site);
    if (largest == null || error > largest) {
      errors.put(site, error);
      log.verified(site, error, "");
    }
  }

  private void report(String site, String finding) {
    if (reported.add(site)) {
      log.verified(site, 0, finding);
      log.warn("verify: " + site + ": " + finding);
    }
  }

  private static String describe(PromiseCheck.Breach breach) {
    String promise =
        switch (breach.promise()) {
          case CONSTANT, RESIDENT -> "resident promises that it does not";
          case CREATE -> "create promises that it does not";
          case DATA -> "no method under update-device did it";
          case PRIVATE_STATE -> "private-state promises that only its class's own code does";
        };
    return "the host has changed "
        + breach.element()
        + " since it went to the device, but "
        + promise;
  }
}
