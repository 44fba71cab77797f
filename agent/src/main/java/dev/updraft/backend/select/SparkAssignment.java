package dev.updraft.backend.select;

import dev.updraft.backend.AvailableDevice;
import dev.updraft.log.Log;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The GPU that Spark has assigned to this executor. A standalone worker names it in a file on the
 * executor's command line, by its index among the machine's GPUs. YARN and Kubernetes instead hide
 * the other GPUs from the executor.
 *
 * @param index among the GPUs that this process can see
 */
record SparkAssignment(int index) {
  private static final Pattern RESOURCES_FILE =
      Pattern.compile("^org\\.apache\\.spark\\.executor\\..* --resourcesFile (.+?)(?: --|$)");
  private static final Pattern FIRST_GPU =
      Pattern.compile("\"resourceName\":\"gpu\"[^\\[]*\\[\"([^\"]*)");

  static Optional<SparkAssignment> ofThisProcess(Log log) {
    Matcher option = RESOURCES_FILE.matcher(System.getProperty("sun.java.command", ""));
    if (!option.find()) {
      return Optional.empty();
    }
    try (InputStream in = new FileInputStream(option.group(1))) {
      String resources = new String(in.readAllBytes(), StandardCharsets.UTF_8);
      return of(resources, System.getenv().getOrDefault("CUDA_VISIBLE_DEVICES", ""));
    } catch (IOException e) {
      log.warn("the GPU that Spark assigned is not known: " + e);
      return Optional.empty();
    }
  }

  /**
   * @param resources the JSON that Spark wrote
   * @param visible the addresses that NVIDIA's driver shows and numbers afresh, or "" for all
   */
  static Optional<SparkAssignment> of(String resources, String visible) {
    Matcher gpu = FIRST_GPU.matcher(resources.replaceAll("\\s", ""));
    if (!gpu.find()) {
      return Optional.empty();
    }
    String address = gpu.group(1);
    int index = List.of(visible.split(",", -1)).indexOf(address);
    if (index < 0 && address.matches("[0-9]{1,3}")) {
      index = Integer.parseInt(address);
    }
    return index < 0 ? Optional.empty() : Optional.of(new SparkAssignment(index));
  }

  /**
   * The device with this index of each platform that has one, since each numbers the GPUs anew. If
   * none has, the others are hidden from this process, and all that it sees are its own.
   */
  List<AvailableDevice> narrow(List<AvailableDevice> offers) {
    boolean anyGpu = offers.stream().anyMatch(AvailableDevice::gpu);
    Map<String, Integer> counts = new HashMap<>();
    List<AvailableDevice> assigned = new ArrayList<>();
    for (AvailableDevice offer : offers) {
      if (offer.gpu() == anyGpu && counts.merge(offer.platform(), 1, Integer::sum) == index + 1) {
        assigned.add(offer);
      }
    }
    return assigned.isEmpty() ? offers : assigned;
  }
}
