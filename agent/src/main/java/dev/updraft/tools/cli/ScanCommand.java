package dev.updraft.tools.cli;

import dev.updraft.config.Config;
import dev.updraft.config.Rule;
import dev.updraft.driver.Prediction;
import dev.updraft.log.Console;
import dev.updraft.tools.explain.Explainer;
import dev.updraft.tools.scan.ClassPath;
import dev.updraft.tools.scan.ClassWalk;
import dev.updraft.tools.scan.JfrProfile;
import dev.updraft.tools.scan.OffloadCheck;
import dev.updraft.tools.scan.Scan;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "scan", description = "Writes a starter config of the methods worth marking.")
final class ScanCommand implements Callable<Integer> {
  @Mixin private final ClassPathOption classPath = new ClassPathOption();

  @Option(names = "--profile", paramLabel = "FILE", description = "A JFR recording to rank by.")
  private @Nullable Path recording;

  @Option(
      names = {"--output", "-o"},
      paramLabel = "FILE",
      description = "A new file to write, in place of standard output.")
  private @Nullable Path output;

  @Option(
      names = "--top",
      paramLabel = "N",
      description = "The most methods to mark (default: ${DEFAULT-VALUE}).")
  private int top = 20;

  @Override
  public Integer call() throws IOException {
    if (output != null && Files.exists(output)) {
      throw new IOException(output + " exists; remove it, or name another file");
    }
    JfrProfile profile = recording == null ? null : new JfrProfile(recording);
    StringWriter config = new StringWriter();
    String summary;
    try (ClassPath path = classPath.open();
        Explainer explainer = new Explainer(path.entries(), Config.When.PROFITABLE)) {
      OffloadCheck check = (flow, loop) -> obstacle(explainer.predict(flow, loop, Rule.STRICT));
      Scan scan = new Scan(new ClassWalk(path.entries(), Console::say), check, profile);
      summary = scan.writeConfig(Math.max(1, top), new PrintWriter(config));
    }
    if (output == null) {
      Output.print(config.toString().lines().toList());
    } else {
      Files.writeString(output, config.toString());
    }
    if (profile != null && !profile.isAccurate()) {
      Console.say(
          "warning: the recording may place samples at the wrong lines; record it with "
              + String.join(" ", JfrProfile.ACCURATE_FLAGS));
    }
    Console.say(summary);
    return 0;
  }

  private static Optional<OffloadCheck.Obstacle> obstacle(Prediction prediction) {
    if (prediction instanceof Prediction.Undecided open) {
      return Optional.of(new OffloadCheck.Obstacle(open.why(), false));
    }
    return prediction instanceof Prediction.Stays stays
        ? Optional.of(new OffloadCheck.Obstacle(stays.why(), true))
        : Optional.empty();
  }
}
