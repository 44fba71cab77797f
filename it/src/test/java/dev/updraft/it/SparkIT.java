package dev.updraft.it;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.updraft.it.harness.Events;
import dev.updraft.it.harness.JvmTest;
import dev.updraft.it.harness.Project;
import dev.updraft.it.harness.Run;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

@EnabledIfSystemProperty(
    named = "updraft.spark",
    matches = "true",
    disabledReason = "needs -Pspark")
class SparkIT extends JvmTest {
  private static final Path EXAMPLE = Project.ROOT.resolve("examples/spark");

  @Test
  void eachExecutorOffloadsAndLogsAndOneReportMergesThem() throws IOException {
    Path logs = Files.createDirectory(folder.resolve("logs"));
    // The environment's device must win over this one, which no machine has.
    Path config =
        write("c.yaml", "device: absent\n" + Files.readString(EXAMPLE.resolve("Nearest.yaml")));
    String agent =
        "-javaagent:%s=%s,backend=opencl,when=always,log=%s/{{EXECUTOR_ID}}.jsonl"
            .formatted(Project.AGENT, config, logs);

    Run plain = submit("--master", "local[1]");
    Run cluster =
        submit(
            "--conf",
            "spark.executor.extraJavaOptions=\"" + agent + "\"",
            "--conf",
            "spark.executorEnv.UPDRAFT_DEVICE=0");

    assertEquals(plain.printed("checksum").out(), cluster.out());
    try (Stream<Path> files = Files.list(logs)) {
      assertEquals(2, files.count());
    }
    for (String executor : List.of("0", "1")) {
      Events launches = Events.read(logs.resolve(executor + ".jsonl")).of("launch");
      assertEquals(List.of("opencl"), launches.values("backend"));
    }
    Run report = updraft("report", "logs").run().succeeded();
    assertTrue(report.out().startsWith("8 launches"), report.out());
    report.printed("logs/0.jsonl (process ", "logs/1.jsonl (process ", "Nearest#assign");
  }

  /** PoCL's two devices stand in for two GPUs, which one worker gives to its two executors. */
  @Test
  void eachExecutorTakesTheDeviceThatSparkAssignedToIt() throws IOException {
    Path logs = Files.createDirectory(folder.resolve("logs"));
    Path script =
        write("gpus", "#!/bin/sh\necho '{\"name\":\"gpu\",\"addresses\":[\"0\",\"1\"]}'\n");
    assertTrue(script.toFile().setExecutable(true));
    String agent =
        "-javaagent:%s=%s,backend=opencl,when=always,log=%s/{{EXECUTOR_ID}}.jsonl"
            .formatted(Project.AGENT, EXAMPLE.resolve("Nearest.yaml"), logs);
    List<String> arguments = new ArrayList<>(List.of("--master", "local-cluster[1,2,2048]"));
    for (String setting :
        List.of(
            "spark.executor.extraJavaOptions=\"" + agent + "\"",
            "spark.executorEnv.POCL_DEVICES=basic pthread",
            "spark.executor.cores=1",
            "spark.worker.resource.gpu.amount=2",
            "spark.worker.resource.gpu.discoveryScript=" + script,
            "spark.executor.resource.gpu.amount=1",
            "spark.task.resource.gpu.amount=1")) {
      arguments.addAll(List.of("--conf", setting));
    }
    submit(arguments.toArray(String[]::new));
    List<String> first = Events.read(logs.resolve("0.jsonl")).of("launch").values("device");
    List<String> second = Events.read(logs.resolve("1.jsonl")).of("launch").values("device");
    assumeTrue(
        first.toString().matches("\\[(basic|pthread|cpu).*"), "needs PoCL as the only driver");
    assertEquals(1, second.size());
    assertNotEquals(first, second);
  }

  private Run submit(String... arguments) throws IOException {
    List<String> command = new ArrayList<>(List.of(EXAMPLE.resolve("submit").toString()));
    command.addAll(List.of(arguments));
    return start(command, Map.of()).finish().succeeded();
  }
}
