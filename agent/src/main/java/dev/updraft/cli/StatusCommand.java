package dev.updraft.cli;

import dev.updraft.boot.Message;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "status", description = "Shows what the agent is doing in a running JVM.")
final class StatusCommand implements Callable<Integer> {
  @Mixin private final Target target = new Target();

  @Override
  public Integer call() throws IOException {
    return target.send(new Message(Message.Kind.STATUS, List.of()));
  }
}
