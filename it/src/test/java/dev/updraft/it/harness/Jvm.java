package dev.updraft.it.harness;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A JVM that is yet to start. Its working directory is the test's folder. */
public final class Jvm {
  private final JvmTest test;
  private final List<String> arguments;
  private final List<String> flags = new ArrayList<>();
  private final Map<String, String> environment = new HashMap<>();
  private Jdk jdk = Jdk.CURRENT;
  private String agent;
  private Path log;

  Jvm(JvmTest test, List<String> arguments) {
    this.test = test;
    this.arguments = arguments;
  }

  public Jvm on(Jdk jdk) {
    this.jdk = jdk;
    return this;
  }

  /** Adds options of the JVM, which come before the agent's. */
  public Jvm flags(String... more) {
    flags.addAll(List.of(more));
    return this;
  }

  public Jvm environment(String name, String value) {
    environment.put(name, value);
    return this;
  }

  /** Adds the agent with the text of a config, a log, and options such as {@code info=true}. */
  public Jvm agent(String config, String... options) throws IOException {
    Path file = Files.writeString(Files.createTempFile(test.folder, "offload", ".yaml"), config);
    log = Path.of(file + ".jsonl");
    agent = "-javaagent:" + Project.AGENT + "=" + file + ",log=" + log;
    agent += "," + String.join(",", options);
    return this;
  }

  /** Adds the agent so that it runs every loop that it may on one back end. */
  public Jvm offloading(Backend backend, String config) throws IOException {
    return backend.prepare(this).agent(config, "backend=" + backend.word(), "when=always");
  }

  public Running start() throws IOException {
    return start(agent);
  }

  private Running start(String agentFlag) throws IOException {
    List<String> command = new ArrayList<>(List.of(jdk.tool("java").toString()));
    command.addAll(flags);
    if (agentFlag != null) {
      command.add(agentFlag);
    }
    command.addAll(arguments);
    return test.start(command, environment, agentFlag == null ? null : log);
  }

  /** Runs to the end, whatever the exit status. */
  public Run run() throws IOException {
    return start().finish();
  }

  /** Runs without and with the agent, and asserts that both succeed and print the same. */
  public Run runLikePlain() throws IOException {
    Running started = start(null);
    Run run = run().succeeded();
    Run plain = started.finish().succeeded();
    assertFalse(plain.out().isEmpty(), "the program prints nothing to compare");
    assertEquals(plain.out(), run.out(), run::toString);
    return run;
  }
}
