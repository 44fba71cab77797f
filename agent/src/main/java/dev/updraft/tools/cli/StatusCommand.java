package dev.updraft.tools.cli;

import dev.updraft.startup.boot.AttachMessage;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "status", description = "Shows what the agent is doing in a running JVM.")
final class StatusCommand implements Callable<Integer> {
  @Mixin private final TargetJvm target = new TargetJvm();

  @Override
  public Integer call() throws IOException {
    return target.send(new AttachMessage(AttachMessage.Kind.STATUS, List.of()));
  }
}
