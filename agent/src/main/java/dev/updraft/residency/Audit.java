package dev.updraft.residency;

import dev.updraft.backend.DeviceException;
import dev.updraft.section.IndexSet;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/** Finds out whether code without guards has changed an array that is kept under a promise. */
public final class Audit {
  /** An element that the host has changed behind the device's back, as the source would name it. */
  public record Breach(Promise promise, String element) {}

  private final Residency residency;
  private final Warehouse warehouse;

  public Audit(Residency residency) {
    this.residency = residency;
    warehouse = residency.warehouse;
  }

  /** Compares the device's copies of what a loop uses with the host, and drops the stale ones. */
  public Optional<Breach> check(Scope scope, List<Use> uses) {
    List<Breach> breaches = new ArrayList<>();
    warehouse.locked(
        () -> {
          scope.guards().settleStores();
          for (Use use : uses) {
            warehouse.shared.forEachPart(
                use.array(),
                use.hull(),
                (mirror, part) -> check(mirror, part).ifPresent(breaches::add));
          }
        });
    return breaches.stream().findFirst();
  }

  /** Sends what the host has made of kept arrays to the device, for the next {@link #check}. */
  public void remember(Scope scope, String site, List<Use> uses) {
    List<Use> kept = new ArrayList<>();
    for (Use use : uses) {
      if (residency.pledges.find(use.array().owner()) != null) {
        IndexSet touched = use.copyIn().union(use.mayWrite());
        kept.add(new Use(use.array(), use.name(), touched, IndexSet.EMPTY, IndexSet.EMPTY, false));
      }
    }
    if (!kept.isEmpty() && warehouse.isConnected()) {
      residency.runBulk(scope, site, kept, (placements, launch) -> {});
    }
  }

  private Optional<Breach> check(Mirror mirror, IndexSet part) {
    IndexSet copied = mirror.valid.intersect(part).subtract(mirror.owed(part));
    long index = -1;
    try {
      index = copied.isEmpty() ? -1 : warehouse.bus().firstDifference(mirror, copied);
    } catch (DeviceException e) {
      warehouse.courier.warn(e);
    }
    if (index < 0) {
      return Optional.empty();
    }
    mirror.forgetCopies();
    Promise lasting = Objects.requireNonNull(mirror.pledge).lasting;
    String element = mirror.notation.element(mirror.name, index);
    return Optional.of(new Breach(lasting == null ? Promise.DATA : lasting, element));
  }
}
