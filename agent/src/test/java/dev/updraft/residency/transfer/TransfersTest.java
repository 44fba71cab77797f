package dev.updraft.residency.transfer;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.updraft.backend.Device;
import dev.updraft.backend.DeviceException;
import dev.updraft.backend.KernelCache;
import dev.updraft.backend.opencl.OpenCl;
import dev.updraft.residency.stream.CommandStream;
import java.lang.reflect.Proxy;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Copies that go wrong. Those that go right are part of every device's contract. */
class TransfersTest {
  private static final int BYTES = 20 << 20;
  private static final Source ANYTHING = (staging, from) -> {};

  private final Device real = OpenCl.offers(KernelCache.NONE).get(0).open();
  private final Device.Buffer buffer = real.allocate(BYTES);
  private final AtomicInteger copies = new AtomicInteger();
  private final AtomicInteger awaited = new AtomicInteger();
  private final CommandStream stream = new CommandStream(failingOneWait(), false, refusal -> {});
  private final Transfers transfers = new Transfers(stream, 3);
  private int failingCopy;

  @AfterEach
  void close() {
    transfers.close();
    real.close();
  }

  @Test
  void whatASourceThrowsOnAnyThreadReachesTheCaller() {
    IllegalStateException problem = new IllegalStateException();
    Source broken =
        (staging, from) -> {
          if (from == BYTES / 2) {
            throw problem;
          }
        };
    assertSame(
        problem,
        assertThrows(RuntimeException.class, () -> transfers.upload(broken, buffer, 0, BYTES)));
    assertEquals(BYTES, download());
  }

  @Test
  void aFailedDownloadCanBeTriedAgainAndEachCopyIsAwaitedOnce() {
    failingCopy = 3;
    assertThrows(DeviceException.class, this::download);
    assertEquals(BYTES, download());
    stream.finish();
    assertEquals(copies.get(), awaited.get());
  }

  @Test
  void nothingIsDownloadedOnceAnUploadHasFailedToArrive() {
    failingCopy = 1;
    transfers.upload(ANYTHING, buffer, 0, 64);
    for (int attempt = 0; attempt < 2; attempt++) {
      assertThrows(DeviceException.class, this::download);
    }
    assertThrows(DeviceException.class, stream::finish);
  }

  private long download() {
    AtomicLong arrived = new AtomicLong();
    transfers.download(buffer, 0, BYTES, (staging, from) -> arrived.addAndGet(staging.remaining()));
    return arrived.get();
  }

  private Device failingOneWait() {
    return (Device)
        Proxy.newProxyInstance(
            Device.class.getClassLoader(),
            new Class<?>[] {Device.class},
            (proxy, method, arguments) -> {
              Object result = method.invoke(real, arguments);
              if (!(result instanceof Device.Pending pending)) {
                return result;
              }
              boolean fails = copies.incrementAndGet() == failingCopy;
              return (Device.Pending)
                  () -> {
                    awaited.incrementAndGet();
                    pending.await();
                    if (fails) {
                      throw new DeviceException("the copy was lost");
                    }
                  };
            });
  }
}
