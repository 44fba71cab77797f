package dev.updraft.cli;

import dev.updraft.boot.Message;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "detach",
    description = "Brings data home, frees the device and restores the original bytecode.")
final class DetachCommand implements Callable<Integer> {
  @Mixin private final Target target = new Target();

  @Override
  public Integer call() throws IOException {
    return target.send(new Message(Message.Kind.DETACH, List.of()));
  }
}
