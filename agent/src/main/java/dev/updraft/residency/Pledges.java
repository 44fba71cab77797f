package dev.updraft.residency;

import org.jspecify.annotations.Nullable;

/** The arrays that stay on the device beyond regions, and the start and end of their promises. */
final class Pledges {
  // A literal would be allocated at its first use, when the heap may be full.
  private static final String ENDED = "its declared lifetime ended";
  private static final String LEFT = "it left the class whose private state it was";

  private final Warehouse warehouse;
  private final IdentityTable<Pledge> table = new IdentityTable<>();

  Pledges(Warehouse warehouse) {
    this.warehouse = warehouse;
  }

  /** Needs no lock. */
  @Nullable Pledge find(@Nullable Object array) {
    return table.isEmpty() ? null : table.find(array);
  }

  void keep(Object array, Promise promise) {
    Pledge known = find(array);
    if (known != null && known.covers(promise)) {
      return;
    }
    warehouse.locked(
        () -> {
          Pledge pledge = open(array);
          if (!pledge.covers(promise)) {
            pledge.lasting = promise;
          }
        });
  }

  void enter(Object array) {
    warehouse.locked(() -> open(array).enters++);
  }

  void exit(Object array, boolean finalizes, String site) {
    synchronized (warehouse) {
      Pledge pledge = find(array);
      if (pledge == null || pledge.enters == 0) {
        return;
      }
      pledge.enters = finalizes ? 0 : pledge.enters - 1;
      if (pledge.isReadFreely()) {
        sendHome(pledge, site, ENDED);
        dropIfVoid(pledge);
      }
    }
  }

  /** Ends the private state of an array, of its rows, or of the matrix whose row it is. */
  void revokePrivate(@Nullable Object array, String site) {
    if (table.isEmpty() && warehouse.shared.isEmpty()) {
      return;
    }
    Row row = warehouse.shared.find(array);
    revokePrivate(find(array), site);
    revokePrivate(row == null ? null : row.mirror.pledge, site);
    if (array instanceof Object[] rows && rows.getClass().getComponentType().isArray()) {
      for (Object inner : rows) {
        revokePrivate(inner, site);
      }
    }
  }

  private void revokePrivate(@Nullable Pledge pledge, String site) {
    if (pledge != null && pledge.lasting == Promise.PRIVATE_STATE) {
      synchronized (warehouse) {
        withdraw(pledge, site, LEFT);
      }
    }
  }

  /** Withdraws one kind of promise from all arrays. */
  void revoke(Promise promise, String site, String why) {
    warehouse.locked(
        () -> {
          for (Pledge pledge : table.entries()) {
            if (promise == Promise.DATA && pledge.enters > 0) {
              pledge.enters = 0;
              sendHome(pledge, site, why);
              dropIfVoid(pledge);
            } else if (pledge.lasting == promise) {
              withdraw(pledge, site, why);
            }
          }
        });
  }

  private Pledge open(Object array) {
    Pledge pledge = find(array);
    if (pledge == null) {
      pledge = new Pledge(array, table, warehouse.graves());
      table.add(pledge);
    }
    return pledge;
  }

  private void withdraw(Pledge pledge, String site, String why) {
    sendHome(pledge, site, why);
    pledge.lasting = null;
    dropIfVoid(pledge);
  }

  private void sendHome(Pledge pledge, String site, String why) {
    Mirror mirror = pledge.mirror;
    if (mirror != null && !warehouse.headroom.hasRoom()) {
      warehouse.evacuation.awaitQueue();
      warehouse.evacuation.evacuate(mirror, site);
      warehouse.evacuation.end(mirror);
    } else if (mirror != null) {
      warehouse.courier.bringHome(mirror, site, why);
      mirror.biography.lostCopy(site, why);
      warehouse.release(mirror, site, true);
      mirror.shelf.discard(mirror, site);
    }
  }

  private void dropIfVoid(Pledge pledge) {
    if (pledge.lasting == null && pledge.enters == 0) {
      table.remove(pledge);
    }
  }
}
