package benchmarks;

import java.util.Locale;

/** A way to run a workload. */
enum Contender {
  PLAIN("plain JVM", ""),
  STREAMS("parallel streams", ""),
  THREADS("agent, threads", "backend=threads,when=always"),
  OPENCL("agent, opencl", "backend=opencl,when=always"),
  TORNADO("agent, tornado", "backend=tornado,when=always"),
  /** The agent with its defaults, free to choose among all the ways. */
  AUTO("agent, defaults", "backend=auto,when=profitable"),
  CEILING("hand-tuned OpenCL", "");

  private final String title;
  private final String agentOptions;

  Contender(String title, String agentOptions) {
    this.title = title;
    this.agentOptions = agentOptions;
  }

  String title() {
    return title;
  }

  String agentOptions() {
    return agentOptions;
  }

  boolean usesAgent() {
    return !agentOptions.isEmpty();
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
