package dev.updraft.residency.scope;

import dev.updraft.residency.ArrayUse;
import dev.updraft.residency.HostArray;
import dev.updraft.residency.Promise;
import dev.updraft.residency.coherence.DeviceManager;
import dev.updraft.residency.directory.DataLifetime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;

/**
 * Extends {@code create} to a matrix whose rows a loop gathers from objects, as in {@code
 * tensors[t].values[i]}. The program has no array of those rows that could have the promise. So if
 * each row has it, an object of the agent's stands in as their owner.
 */
final class GatheredRows {
  private final DeviceManager devices;

  /** The owners, by the first of their rows. */
  private final Map<Object, Object> owners = new WeakHashMap<>();

  GatheredRows(DeviceManager devices) {
    this.devices = devices;
  }

  /** The same uses in the same order, with an owner that lasts for each such matrix. */
  List<ArrayUse> withOwners(List<ArrayUse> uses) {
    List<ArrayUse> owned = null;
    for (int i = 0; i < uses.size(); i++) {
      ArrayUse use = uses.get(i);
      if (lacksOwner(use.array())) {
        owned = owned == null ? new ArrayList<>(uses) : owned;
        owned.set(
            i,
            new ArrayUse(
                withOwner(use.array()),
                use.name(),
                use.copyIn(),
                use.mustWrite(),
                use.mayWrite(),
                use.guessed()));
      }
    }
    return owned == null ? uses : owned;
  }

  private boolean lacksOwner(HostArray array) {
    boolean lacks = array.owner() == array.snapshot() && array.rowCount() > 0;
    for (int r = 0; lacks && r < array.rowCount(); r++) {
      lacks = DataLifetime.isCreated(devices.directory().lifetimeOf(array.row(r)));
    }
    return lacks && devices.directory().lifetimeOf(array.owner()) == null;
  }

  private HostArray withOwner(HostArray array) {
    Object owner;
    synchronized (owners) {
      owner = owners.computeIfAbsent(array.row(0), first -> new Object());
    }
    devices.keep(owner, Promise.CREATE);
    return HostArray.rows(owner, (Object[]) array.snapshot(), array.pitch(), array.element());
  }
}
