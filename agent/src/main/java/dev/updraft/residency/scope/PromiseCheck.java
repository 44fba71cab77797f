package dev.updraft.residency.scope;

import dev.updraft.backend.DeviceException;
import dev.updraft.residency.ArrayUse;
import dev.updraft.residency.Promise;
import dev.updraft.section.IndexSet;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/** Finds out whether code without guards has changed an array that is kept under a promise. */
public final class PromiseCheck {
  /** An element that the host has changed behind the device's back, as the source would name it. */
  public record Breach(Promise promise, String element) {}

  private final Residency residency;
  private final MemoryManager memoryManager;

  public PromiseCheck(Residency residency) {
    this.residency = residency;
    memoryManager = residency.memoryManager;
  }

  /** Compares the device's copies of what a loop uses with the host, and drops the stale ones. */
  public Optional<Breach> check(Scope scope, List<ArrayUse> uses) {
    List<Breach> breaches = new ArrayList<>();
    memoryManager.locked(
        () -> {
          scope.guards().settleStores();
          for (ArrayUse use : uses) {
            memoryManager.shared.forEachPart(
                use.array(),
                use.hull(),
                (mapped, part) -> check(mapped, part).ifPresent(breaches::add));
          }
        });
    return breaches.stream().findFirst();
  }

  /** Sends what the host has made of kept arrays to the device, for the next {@link #check}. */
  public void remember(Scope scope, String site, List<ArrayUse> uses) {
    List<ArrayUse> kept = new ArrayList<>();
    for (ArrayUse use : uses) {
      if (residency.lifetimes.find(use.array().owner()) != null) {
        IndexSet touched = use.copyIn().union(use.mayWrite());
        kept.add(
            new ArrayUse(use.array(), use.name(), touched, IndexSet.EMPTY, IndexSet.EMPTY, false));
      }
    }
    if (!kept.isEmpty() && memoryManager.isConnected()) {
      residency.runBulk(scope, site, kept, (placements, launch) -> {});
    }
  }

  private Optional<Breach> check(MappedArray mapped, IndexSet part) {
    IndexSet copied = mapped.valid.intersect(part).subtract(mapped.staleOnHost(part));
    long index = -1;
    try {
      index = copied.isEmpty() ? -1 : memoryManager.bus().firstDifference(mapped, copied);
    } catch (DeviceException e) {
      memoryManager.coherence.warn(e);
    }
    if (index < 0) {
      return Optional.empty();
    }
    mapped.forgetCopies();
    Promise lasting = Objects.requireNonNull(mapped.lifetime).lasting;
    String element = mapped.notation.element(mapped.name, index);
    return Optional.of(new Breach(lasting == null ? Promise.DATA : lasting, element));
  }
}
