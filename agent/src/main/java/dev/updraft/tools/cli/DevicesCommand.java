package dev.updraft.tools.cli;

import dev.updraft.backend.select.Devices;
import dev.updraft.config.Config;
import dev.updraft.config.ConfigReader;
import java.lang.instrument.Instrumentation;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    name = "devices",
    description = "Lists back ends and devices, and what a missing one needs.")
final class DevicesCommand implements Callable<Integer> {
  private final Instrumentation instrumentation;

  @Parameters(
      paramLabel = "CONFIG",
      arity = "0..1",
      description = "A config file whose tornado-home is to be used.")
  private @Nullable String options;

  DevicesCommand(Instrumentation instrumentation) {
    this.instrumentation = instrumentation;
  }

  @Override
  public Integer call() {
    Config config = options == null ? Config.DEFAULT : ConfigReader.ofThisProcess().read(options);
    Output.print(Devices.describe(config, instrumentation));
    return 0;
  }
}
