package dev.updraft.backend.tornado;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.sun.jna.Platform;
import dev.updraft.backend.AvailableDevice;
import dev.updraft.backend.Device;
import dev.updraft.backend.DeviceException;
import dev.updraft.backend.KernelCache;
import dev.updraft.backend.NativeLibraries;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;

/** What the agent does about the two habits of TornadoVM's CUDA back end that could do harm. */
@EnabledIfEnvironmentVariable(named = "TORNADOVM_HOME", matches = ".+")
class CudaDriverTest {
  @Test
  void aRefusedCopyThrowsAndTheThreadKeepsItsContext() {
    Optional<AvailableDevice> offer =
        Tornado.load(null, null).offers(KernelCache.NONE).stream()
            .filter(one -> one.platform().startsWith("CUDA"))
            .findFirst();
    assumeTrue(offer.isPresent(), "this TornadoVM has no CUDA device");
    try (Device device = offer.get().open()) {
      Device.Pinned host = device.pin(256);
      Device.Buffer buffer = device.allocate(256);
      device.zero(buffer, 0, 256);
      device.read(buffer, 0, host, 256).await();
      device.free(buffer);
      Device.Buffer nowhere = new TornadoBuffer(0, 256);
      assertThrows(DeviceException.class, () -> device.write(host, nowhere, 0, 256));
      assertThrows(DeviceException.class, () -> device.read(nowhere, 0, host, 256));
      long[] current = {-1};
      NativeLibraries.open(Platform.isWindows() ? "nvcuda" : "libcuda.so.1", Map.of())
          .getFunction("cuCtxGetCurrent")
          .invokeInt(new Object[] {current});
      assertEquals(0, current[0]);
    }
  }
}
