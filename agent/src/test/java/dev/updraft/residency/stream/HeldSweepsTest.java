package dev.updraft.residency.stream;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.updraft.backend.Device;
import dev.updraft.backend.DeviceException;
import dev.updraft.residency.BufferView;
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
  private final CommandStream stream = new CommandStream(recorder(), refusals::add);
  private int sweeps;

  private static final class Stencil implements Command.Stencil {
    boolean fuses = true;
    int missed;

    @Override
    public int together() {
      return 3;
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
      Command.Launch fused = stencil.fuses ? command("three") : null;
      stream.submit(
          new Command.Sweep(stencil, even ? A : B, even ? B : A, shape, command("one"), fused));
    }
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
