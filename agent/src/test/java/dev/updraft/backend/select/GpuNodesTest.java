package dev.updraft.backend.select;

import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.updraft.config.Config;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class GpuNodesTest {
  @Test
  void aGpuIsRuledOutOnlyWithoutANodeForOneAndWithTheSystemsOwnDrivers() {
    assertFalse(GpuNodes.mayReachGpu(List.of("null", "tty", "random"), Map.of("HOME", "/")));
    assertTrue(GpuNodes.mayReachGpu(List.of("null", "nvidia3"), Map.of()));
    assertTrue(GpuNodes.mayReachGpu(List.of("dri"), Map.of()));
    assertTrue(GpuNodes.mayReachGpu(List.of(), Map.of("OCL_ICD_VENDORS", "drivers")));
  }

  @Test
  void aBackEndOrADeviceThatTheUserNamedStays() {
    Config named = Config.DEFAULT.withBackend(Config.Backend.OPENCL, null);
    assertSame(named, GpuNodes.settle(named));
    Config byDevice = Config.DEFAULT.withBackend(Config.Backend.AUTO, "pocl");
    assertSame(byDevice, GpuNodes.settle(byDevice));
  }
}
