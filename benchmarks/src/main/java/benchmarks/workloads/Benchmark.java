package benchmarks.workloads;

import java.util.List;
import java.util.Set;

/**
 * What is known of a workload without making its data.
 *
 * @param methods the patterns that the agent's config marks
 * @param keys further lines of that entry, such as {@code math: spec}
 */
public record Benchmark(
    String name, List<String> methods, List<String> keys, Set<Alternative> alternatives) {

  /** Whether its results must be the plain JVM's bit for bit. */
  public boolean isExact() {
    return keys.stream().noneMatch(key -> key.startsWith("math:"));
  }

  /** The agent's config, in which {@code fast} allows inexact arithmetic. */
  public String config(boolean fast) {
    StringBuilder text = new StringBuilder("offload:\n  - method:\n");
    methods.forEach(method -> text.append("      - '").append(method).append("'\n"));
    for (String key : keys) {
      if (!(fast && key.startsWith("math:"))) {
        text.append("    ").append(key).append('\n');
      }
    }
    return text + (fast ? "    math: fast\n    reassociate: true\n" : "");
  }

  @Override
  public String toString() {
    return name;
  }
}
