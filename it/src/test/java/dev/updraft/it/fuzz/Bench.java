package dev.updraft.it.fuzz;

import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import programs.fuzz.Batch;

/**
 * Runs programs in a plain JVM and in one with the agent, many in each.
 *
 * @param options the agent's, such as {@code backend=threads}. Unless they say {@code
 *     when=profitable}, every loop is offloaded that can be
 * @param stress whether the agent applies its schedules to small loops, runs the chunks of a loop
 *     on threads from the last to the first, and has a thread make the driver's calls. It must be
 *     just as right, and more bugs show
 * @param environment further variables for both JVMs
 * @param flags further flags for both JVMs
 */
record Bench(
    Compiler compiler,
    Path java,
    Path agent,
    String options,
    boolean stress,
    Path scratch,
    Map<String, String> environment,
    List<String> flags) {
  private static final Pattern SCHEDULE = Pattern.compile("updraft: schedule of (\\S+): (.*)\\R");

  Bench(Compiler compiler, Path java, Path agent, String options, boolean stress, Path scratch) {
    this(compiler, java, agent, options, stress, scratch, Map.of(), List.of());
  }

  Bench withFlag(String flag) {
    return new Bench(compiler, java, agent, options, stress, scratch, environment, List.of(flag));
  }

  /**
   * What a program printed in both JVMs. The agent's warnings count as printed.
   *
   * @param error the compiler's, or null
   */
  record Result(Program program, String name, String error, String plain, String offloaded) {
    boolean differs() {
      return error == null && !plain.equals(offloaded);
    }

    /** The source, with both outputs in a comment. */
    String report() {
      String outputs = "-- plain\n" + plain + "-- with the agent\n" + offloaded;
      return program.source(name) + "\n/*\n" + (error == null ? outputs : error + "\n") + "*/\n";
    }
  }

  List<Result> run(List<Program> programs, Tally tally) throws IOException {
    Path folder = Files.createTempDirectory(scratch, "batch").toAbsolutePath();
    Map<String, String> sources = new LinkedHashMap<>();
    for (Program program : programs) {
      String name = "P" + sources.size();
      sources.put(name, program.source(name));
    }
    Map<String, String> errors = compiler.compile(sources, support(), folder);
    List<String> names = new ArrayList<>(sources.keySet());
    names.removeAll(errors.keySet());
    Path config = folder.resolve("offload.yaml");
    Files.writeString(config, "offload:\n  - method: " + Program.PACKAGE + ".*#run\n");
    String settings =
        config
            + (options.contains("when=") ? "" : ",when=always")
            + ",info=false,log=run-%p.jsonl,"
            + options;
    Map<String, String> plain = outputs(folder, names, "-Dplain", 0, tally);
    Map<String, String> offloaded =
        outputs(
            folder, names, "-javaagent:" + agent + "=" + settings, programs.get(0).seed(), tally);
    List<Result> results = new ArrayList<>();
    for (String name : sources.keySet()) {
      Program program = programs.get(results.size());
      results.add(
          new Result(program, name, errors.get(name), plain.get(name), offloaded.get(name)));
    }
    try (Stream<Path> walk = Files.walk(folder)) {
      List<Path> files = walk.sorted(Comparator.reverseOrder()).toList();
      tally.add(results, files.stream().filter(f -> f.toString().endsWith(".jsonl")).toList());
      for (Path file : files) {
        Files.delete(file);
      }
    }
    return results;
  }

  /** If a program takes its JVM down, the rest run in another. */
  private Map<String, String> outputs(
      Path folder, List<String> names, String flag, long seed, Tally tally) throws IOException {
    Map<String, String> outputs = new HashMap<>();
    while (outputs.size() < names.size()) {
      List<String> command = new ArrayList<>(List.of(java.toString(), flag));
      // More threads than cores split a loop at more places.
      command.addAll(List.of("-XX:ActiveProcessorCount=5", "-XX:+UseSerialGC", "-Xmx2g"));
      // The interpreter's fused load from a char array loses a NullPointerException's message.
      command.add("-XX:-RewriteFrequentPairs");
      command.addAll(flags);
      command.addAll(List.of("-Dupdraft.gpu-kernels=true", "-Dupdraft.trace-schedules=true"));
      if (stress) {
        command.addAll(
            List.of(
                "-Dupdraft.eager-schedules=true",
                "-Dupdraft.descending-chunks=true",
                "-Dupdraft.deferred-commands=true"));
      }
      if (options.contains("when=profitable")) {
        // Under real times these short loops would never leave the JVM.
        command.add("-Dupdraft.simulated-clock=" + seed);
      }
      command.addAll(List.of("-XX:TieredStopAtLevel=1", "-XX:-CreateCoredumpOnCrash"));
      command.addAll(
          List.of("-cp", folder + File.pathSeparator + support(), Batch.class.getName()));
      command.addAll(names.subList(outputs.size(), names.size()));
      ProcessBuilder builder = new ProcessBuilder(command).directory(folder.toFile());
      builder.environment().putAll(environment);
      // Nobody will run these kernels again.
      builder.environment().put("UPDRAFT_CACHE", "off");
      builder.environment().put("POCL_CACHE_DIR", folder.resolve("pocl").toString());
      builder.environment().put("CUDA_CACHE_DISABLE", "1");
      builder.environment().remove("JAVA_TOOL_OPTIONS");
      Process process = builder.redirectErrorStream(true).start();
      String printed = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
      int status = process.onExit().join().exitValue();
      // A campaign with little device memory asks for this warning.
      printed = printed.replaceAll("updraft: warning: .* exceeds device-memory\\R", "");
      SCHEDULE
          .matcher(printed)
          .results()
          .forEach(line -> tally.ranSchedule(line.group(1), line.group(2)));
      printed = SCHEDULE.matcher(printed).replaceAll("");
      String[] parts = printed.split("(?m)^" + Batch.HEADING, -1);
      if (parts.length == 1 || !parts[0].isEmpty()) {
        throw new IOException("the JVM did not start cleanly: " + parts[0]);
      }
      parts[parts.length - 1] += status == 0 ? "" : "exit status " + status + "\n";
      for (int i = 1; i < parts.length; i++) {
        String[] headed = parts[i].split("\\R", 2);
        outputs.put(headed[0], headed[1]);
      }
    }
    return outputs;
  }

  private static Path support() {
    String location = Batch.class.getProtectionDomain().getCodeSource().getLocation().toString();
    return Path.of(URI.create(location));
  }
}
