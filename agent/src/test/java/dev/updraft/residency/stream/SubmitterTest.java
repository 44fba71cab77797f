package dev.updraft.residency.stream;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.updraft.backend.Device;
import dev.updraft.backend.DeviceException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Commands reach the driver in order, whichever thread hands them over. */
class SubmitterTest {
  private static final Device.Kernel KERNEL = new Device.Kernel() {};
  private static final Device.Buffer BUFFER = () -> 8;

  private final List<Object> calls = Collections.synchronizedList(new ArrayList<>());
  private final Set<Thread> callers = ConcurrentHashMap.newKeySet();
  private final CommandStream stream = new CommandStream(recorder(), true, refusal -> {});
  private volatile boolean refuses;

  private Device recorder() {
    InvocationHandler handler =
        (proxy, method, arguments) -> {
          boolean launches = method.getName().startsWith("launch");
          if (launches && refuses) {
            throw new DeviceException("no launch");
          }
          callers.add(Thread.currentThread());
          calls.add(launches ? ((List<?>) arguments[1]).get(0) : method.getName());
          Device.Pending copy = () -> {};
          return method.getReturnType() == Device.Pending.class ? copy : null;
        };
    return (Device)
        Proxy.newProxyInstance(
            Device.class.getClassLoader(), new Class<?>[] {Device.class}, handler);
  }

  private static Command launch(int number) {
    return new Command.Launch(KERNEL, List.of(number), null);
  }

  @AfterEach
  void close() {
    stream.close();
  }

  @Test
  void copiesWaitsAndFreesComeAfterAllLaunchesBeforeThem() {
    List<Object> expected = new ArrayList<>();
    Random random = new Random(1);
    for (int i = 0; i < 200_000 || callers.size() < 2; i++) {
      int choice = random.nextInt(400);
      switch (choice) {
        case 0 -> stream.submit(new Command.Upload(null, BUFFER, 0, 8));
        case 1 -> stream.submit(new Command.Download(BUFFER, 0, null, 8));
        case 2 -> stream.submit(new Command.Fill(BUFFER, 0, 8));
        case 3 -> stream.free(BUFFER);
        case 4 -> stream.finish();
        default -> stream.submit(launch(i));
      }
      expected.add(choice < 5 ? List.of("write", "read", "zero", "free", "finish").get(choice) : i);
    }
    stream.finish();
    expected.add("finish");

    assertEquals(expected, calls);
  }

  @Test
  void theFirstLaunchOfAKernelFailsAtOnceAndHasNoEffect() {
    refuses = true;
    assertThrows(DeviceException.class, () -> stream.submit(launch(1)));
    assertThrows(DeviceException.class, () -> stream.submit(launch(2)));
    stream.finish();

    assertEquals(List.of("finish"), calls);
  }

  @Test
  void aDeferredLaunchThatIsRefusedFailsEveryWaitUntilItIsQueued() {
    stream.submit(launch(0));
    refuses = true;
    boolean isDeferred = false;
    for (int tries = 0; !isDeferred && tries < 100_000; tries++) {
      isDeferred = isTaken(launch(1));
    }

    assertTrue(isDeferred);
    assertThrows(DeviceException.class, stream::finish);
    assertThrows(
        DeviceException.class, () -> stream.submit(new Command.Download(BUFFER, 0, null, 8)));
    refuses = false;
    stream.finish();
    assertEquals(List.of(0, 1, "finish"), calls);
  }

  private boolean isTaken(Command command) {
    try {
      stream.submit(command);
      return true;
    } catch (DeviceException e) {
      return false;
    }
  }
}
