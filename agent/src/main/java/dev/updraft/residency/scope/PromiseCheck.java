package dev.updraft.residency.scope;

import dev.updraft.backend.DeviceException;
import dev.updraft.residency.ArrayUse;
import dev.updraft.residency.Promise;
import dev.updraft.residency.coherence.DeviceContext;
import dev.updraft.residency.coherence.DeviceManager;
import dev.updraft.residency.directory.MappedArray;
import dev.updraft.residency.directory.PresentTable;
import dev.updraft.residency.directory.Validity;
import dev.updraft.residency.launch.Launcher;
import dev.updraft.section.IndexSet;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/** Finds out whether code without guards has changed an array that is kept under a promise. */
public final class PromiseCheck {
  /** An element that the host has changed without a guard, as the source would name it. */
  public record Breach(Promise promise, String element) {}

  private final DeviceManager devices;
  private final Launcher launcher;

  public PromiseCheck(Residency residency) {
    devices = residency.devices();
    launcher = residency.launcher();
  }

  /** Compares the device's copies of what a loop uses with the host, and drops the stale ones. */
  public Optional<Breach> check(Scope scope, List<ArrayUse> uses) {
    List<Breach> breaches = new ArrayList<>();
    scope.accesses().guards().settleStores();
    PresentTable shared = devices.directory().shared();
    for (ArrayUse use : uses) {
      shared.forEachPart(
          use.array(),
          use.hull(),
          (mapped, part) -> mapped.withLock(() -> check(mapped, part).ifPresent(breaches::add)));
    }
    return breaches.stream().findFirst();
  }

  /** Sends what the host has made of kept arrays to the device, for the next {@link #check}. */
  public void remember(Scope scope, String site, List<ArrayUse> uses) {
    List<ArrayUse> kept = new ArrayList<>();
    for (ArrayUse use : uses) {
      if (devices.directory().lifetimeOf(use.array().owner()) != null) {
        IndexSet touched = use.copyIn().union(use.mayWrite());
        kept.add(
            new ArrayUse(use.array(), use.name(), touched, IndexSet.EMPTY, IndexSet.EMPTY, false));
      }
    }
    if (!kept.isEmpty()) {
      launcher.upload(scope.history(), site, kept);
    }
  }

  private Optional<Breach> check(MappedArray mapped, IndexSet part) {
    Validity validity = mapped.validity();
    IndexSet copied = validity.valid().intersect(part).subtract(validity.staleOnHost(part));
    DeviceContext context = devices.current();
    long index = -1;
    try {
      index =
          copied.isEmpty() || context == null
              ? -1
              : context.sections().firstDifference(mapped, copied);
    } catch (DeviceException e) {
      devices.warn(e);
    }
    if (index < 0) {
      return Optional.empty();
    }
    validity.forgetCopies();
    Promise lasting = Objects.requireNonNull(mapped.lifetime()).lasting();
    String element = mapped.notation().element(mapped.name(), index);
    return Optional.of(new Breach(lasting == null ? Promise.DATA : lasting, element));
  }
}
