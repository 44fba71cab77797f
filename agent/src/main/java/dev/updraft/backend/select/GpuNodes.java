package dev.updraft.backend.select;

import dev.updraft.backend.tornado.Sdk;
import dev.updraft.config.Config;
import java.io.File;
import java.util.Collections;
import java.util.List;
import java.util.Map;

/**
 * Tells without starting a driver that a Linux machine has no GPU. Methods are then woven without
 * guards, and no second of CPU time goes on a driver that would only find the CPU.
 */
public final class GpuNodes {
  /** How the names in {@code /dev} start through which drivers reach a GPU. */
  private static final List<String> NODES =
      List.of("nvidia", "nvhost", "nvgpu", "dri", "kfd", "dxg", "mali", "kgsl", "galcore", "pvr");

  /** With one of these set, the user has chosen drivers, which may reach a GPU in any way. */
  private static final List<String> DRIVER_VARIABLES =
      List.of("OCL_ICD_VENDORS", "OCL_ICD_FILENAMES", "OPENCL_VENDOR_PATH", "OPENCL_LAYERS");

  private GpuNodes() {}

  /**
   * The same config, with {@code threads} in the place of an {@code auto} that could only end
   * there.
   */
  public static Config settle(Config config) {
    boolean open =
        config.backend() == Config.Backend.AUTO
            && config.device() == null
            && Sdk.home(config.tornadoHome()).isEmpty();
    String[] nodes =
        open && "Linux".equals(System.getProperty("os.name")) ? new File("/dev").list() : null;
    return nodes == null || mayReachGpu(List.of(nodes), System.getenv())
        ? config
        : config.withBackend(Config.Backend.THREADS, null);
  }

  static boolean mayReachGpu(List<String> nodes, Map<String, String> environment) {
    for (String node : nodes) {
      for (String prefix : NODES) {
        if (node.startsWith(prefix)) {
          return true;
        }
      }
    }
    return !Collections.disjoint(environment.keySet(), DRIVER_VARIABLES);
  }
}
