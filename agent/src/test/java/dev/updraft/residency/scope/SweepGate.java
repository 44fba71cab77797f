package dev.updraft.residency.scope;

import dev.updraft.config.Rule;
import dev.updraft.residency.LaunchOutcome;
import dev.updraft.weaving.gate.Gate;
import dev.updraft.weaving.gate.LiveValues;
import dev.updraft.weaving.gate.LoopEntry;
import java.util.ArrayList;
import java.util.List;

/** Runs {@code out[i] = in[i] * 5 + 1} on a real device, over the one or two arrays it is given. */
public final class SweepGate implements Gate {
  private final Residency residency;
  private final TestDevice device;
  private final String site;
  private final List<String> launches;

  /** Makes gates that share a device. */
  public static final class Factory implements AutoCloseable {
    private final TestDevice device = new TestDevice();

    public Gate gate(Residency residency, String site, List<String> launches) {
      return new SweepGate(residency, device, site, launches);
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

  private SweepGate(Residency residency, TestDevice device, String site, List<String> launches) {
    this.residency = residency;
    this.device = device;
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
    if (residency.launch(device, scope, site, sweep.uses(), false, sweep::queue)
        != LaunchOutcome.DONE) {
      return DECLINED;
    }
    launches.add(site);
    return 0;
  }
}
