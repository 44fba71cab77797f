package dev.updraft.residency;

import dev.updraft.backend.Device;
import dev.updraft.backend.DeviceException;
import dev.updraft.backend.Grid;
import dev.updraft.transfer.Sink;
import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** One launch, from finding its mirrors to noting what it wrote. Runs under the lock. */
final class Launch implements Workspace {
  private static final String LOOSE = "it is a direct buffer or shares rows, so it cannot stay";

  private final Warehouse warehouse;
  private final Scope scope;
  private final String site;
  private final Seating seating;
  private final List<Claim> claims = new ArrayList<>(4);
  private final List<Pool.Block> scratch = new ArrayList<>(2);

  /** A kernel has been queued, so that whatever may be written may have been. */
  private boolean started;

  Launch(Warehouse warehouse, Pledges pledges, Scope scope, String site) {
    this.warehouse = warehouse;
    this.scope = scope;
    this.site = site;
    seating = new Seating(warehouse, pledges, scope.holdings.own(), site);
  }

  /**
   * Runs the work, and leaves what it wrote on the device.
   *
   * @param waits the launch is not done before the device has confirmed it
   */
  Outcome run(List<Use> uses, boolean mayFault, boolean waits, Work work) {
    try {
      Outcome outcome = attempt(uses, mayFault, waits, work);
      if (outcome == Outcome.DONE) {
        commit();
        // These are discarded below, whatever is thrown.
        List<Mirror> loose = seating.loose();
        for (int i = 0; i < loose.size(); i++) {
          warehouse.courier.bringHome(loose.get(i), site, LOOSE);
        }
        noteWriters();
      }
      return outcome;
    } finally {
      for (Claim claim : claims) {
        claim.end(warehouse.pool(), site);
      }
      scratch.forEach(block -> warehouse.pool().give(block, site));
      seating.end();
      Reference.reachabilityFence(uses);
    }
  }

  /** Takes all the memory that chunks of a loop will need, so that no window has to grow. */
  boolean reserve(List<Use> uses) {
    try {
      Seating.@Nullable Seat[] seats = seating.seat(uses);
      if (seats == null || !seating.loose().isEmpty()) {
        return false;
      }
      claim(uses, seats);
      stock();
      return true;
    } catch (Warehouse.Full e) {
      return false;
    } catch (DeviceException e) {
      warehouse.courier.warn(e);
      return false;
    } finally {
      seating.end();
    }
  }

  /** Allocates nothing, since the kernels' stores would be lost if only some claims were noted. */
  private void commit() {
    for (int i = 0; i < claims.size(); i++) {
      claims.get(i).commit();
    }
  }

  private void noteWriters() {
    EarlyReturns returns = warehouse.returns();
    for (Claim claim : claims) {
      if (returns.isOpen()) {
        returns.offer(claim.mirror, claim.mustWrite, site);
      } else {
        returns.stayed(claim.mirror);
      }
      if (!claim.mayWrite.isEmpty()) {
        claim.mirror.writer = site;
      }
    }
  }

  private Outcome attempt(List<Use> uses, boolean mayFault, boolean waits, Work work) {
    try {
      Seating.@Nullable Seat[] seats = seating.seat(uses);
      if (seats == null) {
        return Outcome.SHARED_ROWS;
      }
      claim(uses, seats);
      for (Claim claim : claims) {
        scope.holdings.used(claim.mirror, !claim.mayWrite.isEmpty());
      }
      stock();
      prepare(mayFault);
      if (!work.run(placements(uses, seats), this)) {
        undo("a kernel faulted");
        return Outcome.FAULTED;
      }
      if (waits || !seating.loose().isEmpty()) {
        warehouse.bus().confirm();
        warehouse.courier.running = null;
      }
      return Outcome.DONE;
    } catch (Warehouse.Full e) {
      undo("device-memory is full");
      return Outcome.NO_MEMORY;
    } catch (DeviceException e) {
      warehouse.courier.warn(e);
      undo(String.valueOf(e.getMessage()));
      return Outcome.FAILED;
    } catch (DeviceLostError e) {
      throw e;
    } catch (RuntimeException | Error e) {
      undo(e.toString());
      throw e;
    }
  }

  private void claim(List<Use> uses, Seating.@Nullable Seat[] seats) {
    for (int i = 0; i < seats.length; i++) {
      Seating.Seat seat = seats[i];
      if (seat == null) {
        continue;
      }
      Use use = uses.get(i);
      claimOn(seat.mirror()).add(use, scope.declared(use), seat.shift());
      if (seating.isLoose(seat.mirror())) {
        scope.holdings.forEachPart(
            use.array(),
            use.copyIn(),
            (other, part) -> warehouse.courier.fetch(other, part, site, LOOSE));
        scope.holdings.forEachPart(
            use.array(),
            use.mayWrite(),
            (other, part) -> {
              warehouse.courier.fetch(other, part, site, LOOSE);
              other.forget(part);
            });
      }
    }
  }

  private Claim claimOn(Mirror mirror) {
    for (Claim claim : claims) {
      if (claim.mirror == mirror) {
        return claim;
      }
    }
    Claim claim = new Claim(mirror);
    claims.add(claim);
    return claim;
  }

  private void stock() {
    long total = 0;
    for (Claim claim : claims) {
      total += claim.bytes();
      if (total > warehouse.pool().limit()
          || !warehouse.pool().allows(claim.hull.size() * claim.mirror.element.bytes())) {
        throw new Warehouse.Full();
      }
    }
    try {
      stock(false);
    } catch (Warehouse.Full e) {
      try {
        restock(claim -> !claim.mirror.window.containsAll(claim.hull));
      } catch (Warehouse.Full again) {
        restock(claim -> true);
      }
    }
  }

  /** Starts afresh with some of the launch's own mirrors, and no more memory than they need. */
  private void restock(Predicate<Claim> afresh) {
    for (Claim claim : claims) {
      if (afresh.test(claim)) {
        warehouse.evict(claim.mirror, site, "device-memory had room only for what one loop needs");
      }
    }
    stock(true);
  }

  private void stock(boolean tightly) {
    for (Claim claim : claims) {
      warehouse.stock(claim.mirror, claim.hull, tightly, site);
      if (claim.masked) {
        warehouse.stockMask(claim.mirror, site);
      }
    }
  }

  private void prepare(boolean mayFault) {
    if (!claims.isEmpty()) {
      warehouse.evacuation.prepare(claims.get(0).mirror.buffer());
    }
    for (Claim claim : claims) {
      if (warehouse.returns().isOpen()) {
        warehouse.returns().keepClear(claim.mirror, claim.mayWrite);
      }
      claim.mirror.richest = Math.max(claim.mirror.richest, claim.complexity());
      if (claim.mirror.isFragmented()) {
        warehouse.courier.defragment(claim.mirror, site);
      }
      warehouse.courier.present(claim.mirror, claim.copyIn, site);
      if (mayFault) {
        claim.save(warehouse, site);
      }
      if (claim.masked) {
        claim.prepareMask(warehouse);
      }
    }
    warehouse.landing().turn(site);
    for (Claim claim : claims) {
      claim.foresee();
    }
  }

  private List<Placement> placements(List<Use> uses, Seating.@Nullable Seat[] seats) {
    List<Placement> placements = new ArrayList<>(seats.length);
    for (int i = 0; i < seats.length; i++) {
      Seating.Seat seat = seats[i];
      if (seat == null) {
        placements.add(new Placement(scratch(Long.BYTES), 0, null));
      } else {
        Mirror mirror = seat.mirror();
        Device.Buffer mask = uses.get(i).isMasked() ? mirror.maskBuffer() : null;
        placements.add(new Placement(mirror.buffer(), mirror.window.first() - seat.shift(), mask));
      }
    }
    return placements;
  }

  /** Takes back what the kernels may have written, or ends the program's use of those arrays. */
  private void undo(String cause) {
    if (!started) {
      return;
    }
    started = false;
    List<String> lost = new ArrayList<>();
    for (Claim claim : claims) {
      if (!claim.canUndo() || !restore(claim)) {
        claim.mirror.ruin = cause;
        lost.add(claim.mirror.name);
      }
    }
    if (!lost.isEmpty()) {
      throw new DeviceLostError(lost, cause);
    }
  }

  private boolean restore(Claim claim) {
    for (int tries = 0; tries < 2; tries++) {
      try {
        claim.undo(device(), site);
        return true;
      } catch (DeviceException e) {
        warehouse.courier.warn(e);
      }
    }
    return false;
  }

  Device device() {
    return warehouse.bus().device();
  }

  @Override
  public void launch(Device.Kernel kernel, List<Object> arguments, Grid grid) {
    change(() -> device().launch(kernel, arguments, grid));
  }

  /** Queues something that writes to the launch's arrays. If it throws, it has written nothing. */
  void change(Runnable command) {
    command.run();
    started = true;
    warehouse.courier.running = site;
  }

  @Override
  public Device.Buffer scratch(long bytes) {
    Pool.Block block = warehouse.take(bytes, site);
    scratch.add(block);
    return block.buffer();
  }

  @Override
  public ByteBuffer read(Device.Buffer from, int bytes) {
    ByteBuffer result = ByteBuffer.allocate(bytes).order(ByteOrder.nativeOrder());
    Sink sink = (staging, offset) -> result.put((int) offset, staging, 0, staging.limit());
    try {
      warehouse.bus().transfers().download(from, 0, bytes, sink);
    } catch (DeviceException e) {
      // The kernels have run, so giving up here may cost the only copy of an array.
      warehouse.courier.warn(e);
      warehouse.bus().transfers().download(from, 0, bytes, sink);
    }
    warehouse.courier.running = null;
    return result;
  }

  @Override
  public void zero(Device.Buffer buffer, long bytes) {
    device().zero(buffer, 0, bytes);
  }
}
