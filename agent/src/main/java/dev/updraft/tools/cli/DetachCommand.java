package dev.updraft.tools.cli;

import dev.updraft.startup.boot.AttachMessage;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "detach",
    description = "Brings data home, frees the device and restores the original bytecode.")
final class DetachCommand implements Callable<Integer> {
  @Mixin private final TargetJvm target = new TargetJvm();

  @Override
  public Integer call() throws IOException {
    return target.send(new AttachMessage(AttachMessage.Kind.DETACH, List.of()));
  }
}
