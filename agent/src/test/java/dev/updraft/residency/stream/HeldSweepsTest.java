package dev.updraft.residency.stream;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.updraft.backend.Device;
import dev.updraft.backend.DeviceException;
import dev.updraft.residency.BufferView;
import dev.updraft.section.IndexSet;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

class HeldSweepsTest {
  private record Named(String name) implements Device.Kernel {}

  private static final BufferView A = new BufferView(() -> 1, 0, null);
  private static final BufferView B = new BufferView(() -> 2, 0, null);

  private final List<String> queued = new ArrayList<>();
  private final List<DeviceException> refusals = new ArrayList<>();
  private final Set<String> refused = new HashSet<>();
  private final Stencil stencil = new Stencil();
  private final CommandStream stream = new CommandStream(recorder(), false, refusals::add);
  private int sweeps;

  private static final class Stencil implements Command.Stencil {
    boolean fuses = true;
    int missed;

    @Override
    public int together() {
      return 3;
    }

    @Override
    public int elementBytes() {
      return 4;
    }

    @Override
    public boolean isCopy() {
      return false;
    }

    @Override
    public void ranTogether() {}

    @Override
    public void missed() {
      missed++;
    }

    @Override
    public void giveUp() {
      fuses = false;
    }
  }

  /** Notes each launch as its kernel and its first sweep, and other calls by name. */
  private Device recorder() {
    InvocationHandler handler =
        (proxy, method, arguments) -> {
          String call =
              method.getName().equals("launch")
                  ? ((Named) arguments[0]).name() + ((List<?>) arguments[1]).get(0)
                  : method.getName();
          if (refused.contains(call)) {
            throw new DeviceException("no " + call);
          }
          queued.add(call);
          return null;
        };
    return (Device)
        Proxy.newProxyInstance(
            Device.class.getClassLoader(), new Class<?>[] {Device.class}, handler);
  }

  private void sweep(int times, String shape) {
    for (int i = 0; i < times; i++, sweeps++) {
      boolean even = sweeps % 2 == 0;
      submit(even ? A : B, even ? B : A, shape);
    }
  }

  /** Each sweep stores to the elements from 1 to 8. */
  private void sweepAndCopy(int times, int first, int end) {
    for (int i = 0; i < times; i++, sweeps++) {
      submit(A, B, "same");
      stream.submit(
          new Command.Copy(B.buffer(), 4L * first, A.buffer(), 4L * first, 4L * (end - first)));
    }
  }

  private void submit(BufferView from, BufferView to, String shape) {
    Command.Fused fused =
        stencil.fuses ? new Command.Fused(command("three"), command("copied")) : null;
    stream.submit(
        new Command.Sweep(stencil, from, to, shape, IndexSet.range(1, 9), command("one"), fused));
  }

  private Command.Launch command(String kernel) {
    return new Command.Launch(new Named(kernel), List.of(sweeps), null);
  }

  private void assertQueued(String calls) {
    assertEquals(calls, String.join(" ", queued));
  }

  @Test
  void aChainIsFusedButForItsStartAndEndsWithSingleSweeps() {
    sweep(11, "same");
    stream.finish();

    assertQueued("one0 one1 three2 three5 one8 one9 one10 finish");
  }

  @Test
  void sweepsThatAreCopiedBackAreFusedAndKeepOneCopy() {
    sweepAndCopy(7, 0, 10);
    stream.finish();
    assertQueued("one0 copy one1 copy copied2 copy one5 copy one6 copy finish");
  }

  @Test
  void aCopyOfOnlyAPartOfTheResultEndsTheChain() {
    sweepAndCopy(7, 2, 10);
    assertEquals(14, queued.size());
  }

  @Test
  void anotherShapeOrCommandEndsTheChain() {
    sweep(4, "small");
    sweep(4, "large");
    stream.submit(new Command.Fill(A.buffer(), 0, 1));

    assertQueued("one0 one1 one2 one3 one4 one5 one6 one7 zero");
  }

  @Test
  void sweepsWithoutAFusedKernelRunAtOnceAndAreCounted() {
    stencil.fuses = false;
    sweep(5, "same");

    assertQueued("one0 one1 one2 one3 one4");
    assertEquals(2, stencil.missed);
  }

  @Test
  void aRefusedFusedKernelIsReportedOnceAndItsSweepsRunSingly() {
    refused.add("three2");
    sweep(9, "same");
    stream.finish();

    assertQueued("one0 one1 one2 one3 one4 one5 one6 one7 one8 finish");
    assertEquals(1, refusals.size());
  }

  @Test
  void aHeldSweepThatCannotBeQueuedFailsLaterCommandsUntilItCan() {
    refused.add("one3");
    sweep(5, "same");

    assertThrows(DeviceException.class, stream::finish);
    assertThrows(
        DeviceException.class, () -> stream.submit(new Command.Download(A.buffer(), 0, null, 1)));
    refused.clear();
    stream.finish();

    assertQueued("one0 one1 one2 one3 one4 finish");
  }
}
