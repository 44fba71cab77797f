package dev.updraft.residency.scope;

import dev.updraft.config.Rule;
import dev.updraft.residency.LaunchOutcome;
import dev.updraft.weaving.gate.Gate;
import dev.updraft.weaving.gate.LiveValues;
import dev.updraft.weaving.gate.LoopEntry;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntPredicate;

/** Runs {@code out[i] = in[i] * 5 + 1} on a real device, over the one or two arrays it is given. */
public final class SweepGate implements Gate {
  private final Residency residency;
  private final Factory factory;
  private final String site;
  private final List<String> launches;

  /** Makes gates that share a device. */
  public static final class Factory implements AutoCloseable {
    private final TestDevice device = new TestDevice();

    private final AtomicInteger entries = new AtomicInteger();
    private IntPredicate declines = entry -> false;

    /** Makes the gates decline some entries, which are counted from 0 over all of them. */
    public void declineWhen(IntPredicate entry) {
      declines = entry;
    }

    public Gate gate(Residency residency, String site, List<String> launches) {
      return new SweepGate(residency, this, site, launches);
    }

    /** From now on every call of the device fails. */
    public void loseDevice() {
      device.failWhen(call -> true);
    }

    @Override
    public void close() {
      device.close();
    }
  }

  private SweepGate(Residency residency, Factory factory, String site, List<String> launches) {
    this.residency = residency;
    this.factory = factory;
    this.site = site;
    this.launches = launches;
  }

  @Override
  public boolean wants(long span, boolean holding) {
    return span >= 100;
  }

  @Override
  public long leastSpan() {
    return 100;
  }

  @Override
  public int enter(LoopEntry entry, LiveValues values, Rule rule, Scope scope) {
    if (factory.declines.test(factory.entries.getAndIncrement())) {
      return DECLINED;
    }
    List<Object> arrays = new ArrayList<>();
    for (int slot = 0; slot < values.slots(); slot++) {
      if (values.reference(slot) != null) {
        arrays.add(values.reference(slot));
      }
    }
    Object in = arrays.get(0);
    Object out = arrays.get(arrays.size() - 1);
    Sweep sweep =
        in instanceof int[][] rows
            ? Sweep.of(rows, (int[][]) out)
            : Sweep.of((int[]) in, (int[]) out);
    if (residency.launch(factory.device, scope, site, sweep.uses(), false, sweep::queue)
        != LaunchOutcome.DONE) {
      return DECLINED;
    }
    launches.add(site);
    return 0;
  }
}
