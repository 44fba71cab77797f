package dev.updraft.tools.cli;

import dev.updraft.config.ConfigReader;
import dev.updraft.startup.boot.AttachMessage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "attach",
    description = "Starts offloading in a running JVM, or replaces its config.")
final class AttachCommand implements Callable<Integer> {
  @Mixin private final TargetJvm target = new TargetJvm();

  @Parameters(
      index = "1",
      paramLabel = "CONFIG",
      description = "The config file, with any options, as in offload.yaml,log=run.jsonl.")
  private String options = "";

  @Override
  public Integer call() throws IOException {
    // A wrong config ends the command here, before anything is loaded into the target.
    ConfigReader.ofThisProcess().read(options);
    String directory = Path.of("").toAbsolutePath().toString();
    return target.send(new AttachMessage(AttachMessage.Kind.ATTACH, List.of(directory, options)));
  }
}
