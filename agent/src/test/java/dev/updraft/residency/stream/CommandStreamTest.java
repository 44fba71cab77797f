package dev.updraft.residency.stream;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.updraft.backend.Device;
import dev.updraft.backend.DeviceException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

class CommandStreamTest {
  private static final Device.Buffer BUFFER = () -> 8;
  private static final Command LAUNCH = new Command.Launch(new Device.Kernel() {}, List.of(), null);
  private static final Command UPLOAD = new Command.Upload(null, BUFFER, 0, 8);
  private static final Command DOWNLOAD = new Command.Download(BUFFER, 0, null, 8);

  private final List<String> calls = new ArrayList<>();
  private final Set<String> failing = new HashSet<>();
  private final CommandStream stream = new CommandStream(recorder(), false, refusal -> {});

  private Device recorder() {
    InvocationHandler handler =
        (proxy, method, arguments) -> {
          call(method.getName());
          Device.Pending copy = () -> call("await-" + method.getName());
          return method.getReturnType() == Device.Pending.class ? copy : null;
        };
    return (Device)
        Proxy.newProxyInstance(
            Device.class.getClassLoader(), new Class<?>[] {Device.class}, handler);
  }

  private void call(String name) {
    calls.add(name);
    if (failing.contains(name)) {
      throw new DeviceException("no " + name);
    }
  }

  @Test
  void eachCommandIsOneCallOfTheDeviceAndNothingWaits() {
    List.of(
            UPLOAD,
            new Command.Fill(BUFFER, 0, 4),
            LAUNCH,
            new Command.Copy(BUFFER, 0, BUFFER, 4, 4),
            DOWNLOAD)
        .forEach(stream::submit);
    assertEquals(List.of("write", "zero", "launch", "copy", "read"), calls);
  }

  @Test
  void anEventCompletesThoseBeforeItAndEachCopyIsAwaitedOnce() {
    CommandStream.Event upload = stream.submit(UPLOAD);
    CommandStream.Event kernel = stream.submit(LAUNCH, "site");
    CommandStream.Event download = stream.submit(DOWNLOAD);
    CommandStream.Event later = stream.submit(LAUNCH);
    assertSame(kernel, stream.running());
    calls.clear();
    List.of(download, kernel, upload, download).forEach(CommandStream.Event::await);
    assertEquals(List.of("await-read", "await-write"), calls);
    assertNull(stream.running());
    assertFalse(later.isComplete());
    later.await();
    assertTrue(later.isComplete());
  }

  @Test
  void anUploadThatEndsAbnormallyFailsEveryLaterEvent() {
    stream.submit(UPLOAD);
    failing.add("await-write");
    assertThrows(DeviceException.class, stream.submit(LAUNCH)::await);
    failing.clear();
    assertThrows(DeviceException.class, stream.submit(DOWNLOAD)::await);
    assertThrows(DeviceException.class, stream::requireIntact);
  }

  @Test
  void aDownloadThatEndsAbnormallyFailsOnlyItsOwnEvent() {
    CommandStream.Event failed = stream.submit(DOWNLOAD);
    failing.add("await-read");
    assertThrows(DeviceException.class, failed::await);
    failing.clear();
    stream.submit(DOWNLOAD).await();
    assertThrows(DeviceException.class, failed::await);
  }
}
