package dev.updraft.config;

import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The settings of a config file, overridden by the agent's options.
 *
 * @param device an index or a part of a name, as the {@code devices} command lists them
 * @param log the log file, with {@code %p} already replaced
 * @param logSize the size in bytes at which the log is rotated
 */
public record Config(
    Backend backend,
    @Nullable String device,
    When when,
    @Nullable Path log,
    long logSize,
    boolean info,
    boolean verify,
    DeviceMemory deviceMemory,
    @Nullable Path tornadoHome,
    List<Rule> offload,
    List<DataRule> data) {

  /** What an empty file means. */
  public static final Config DEFAULT =
      new Config(
          Backend.AUTO,
          null,
          When.PROFITABLE,
          null,
          Long.MAX_VALUE,
          false,
          false,
          DeviceMemory.DEFAULT,
          null,
          List.of(),
          List.of());

  /** Where loops run. */
  public enum Backend {
    AUTO,
    OPENCL,
    TORNADO,
    THREADS
  }

  /** When a loop that can be offloaded is offloaded. */
  public enum When {
    PROFITABLE,
    ALWAYS,
    NEVER
  }

  public Config {
    offload = List.copyOf(offload);
    data = List.copyOf(data);
  }

  /** The first rule that marks a method, which is named as in a class file. */
  public Optional<Rule> ruleFor(String owner, String name, String descriptor) {
    for (Rule rule : offload) {
      if (rule.method().matches(owner, name, descriptor)) {
        return Optional.of(rule);
      }
    }
    return Optional.empty();
  }

  /** Whether any rule lets a floating-point sum be reordered. */
  public boolean reassociates() {
    boolean any = false;
    for (Rule rule : offload) {
      any |= rule.reassociate();
    }
    return any;
  }

  /** Whether some promise keeps data that loops read on the device, whatever the program calls. */
  public boolean keepsData() {
    boolean any = !data.isEmpty();
    for (Rule rule : offload) {
      any |= !rule.resident().isEmpty() || rule.privateState();
    }
    return any;
  }

  public Config withBackend(Backend backend, @Nullable String device) {
    return new Config(
        backend,
        device,
        when,
        log,
        logSize,
        info,
        verify,
        deviceMemory,
        tornadoHome,
        offload,
        data);
  }

  /**
   * What the user should be told about a config that is valid, but will not do all that it says.
   */
  public List<String> warnings() {
    if (offload.isEmpty()) {
      return List.of("the config marks no method; list some under 'offload'");
    }
    Set<String> reduced = new LinkedHashSet<>();
    for (Rule rule : offload) {
      for (LoopRule loop : rule.loops()) {
        reduced.addAll(loop.reducedValues());
      }
    }
    return reduced.isEmpty()
        ? List.of()
        : List.of("the config asks for more than a kernel can use: " + String.join("; ", reduced));
  }
}
