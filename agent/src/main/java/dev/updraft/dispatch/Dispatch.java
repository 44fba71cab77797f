package dev.updraft.dispatch;

import dev.updraft.backend.Device;
import dev.updraft.backend.threads.Workers;
import dev.updraft.classes.Classes;
import dev.updraft.config.Config;
import dev.updraft.live.Program;
import dev.updraft.log.Log;
import dev.updraft.residency.Residency;
import dev.updraft.verify.Verifier;
import dev.updraft.weave.Gate;
import dev.updraft.weave.LoopSite;
import dev.updraft.weave.Offloader;
import java.util.Optional;
import java.util.function.Supplier;

/** What the gates of all loops share. */
public final class Dispatch implements Offloader, AutoCloseable {
  final Config config;
  final Log log;
  final Program program;
  final Residency residency;
  final Verifier verifier;
  final Workers workers = new Workers();
  final Accelerator accelerator;

  /** {@code opener} is called at most once, when a device is first needed. */
  public Dispatch(
      Config config,
      Log log,
      Classes classes,
      Residency residency,
      Supplier<Optional<Device>> opener) {
    this.config = config;
    this.log = log;
    this.program = new Program(classes);
    this.residency = residency;
    this.verifier = new Verifier(residency, log);
    this.accelerator = new Accelerator(opener, log, always());
  }

  @Override
  public Gate gateFor(LoopSite site) {
    return new Site(this, site);
  }

  /** Where loops run, in words. {@code now} makes the choice if it has not been made. */
  public String backend(boolean now) {
    return accelerator.describe(now).orElse("not chosen yet, as no loop has needed a device");
  }

  /** Frees the device. The residency must have been closed. */
  @Override
  public void close() {
    workers.close();
    accelerator.close();
  }

  boolean always() {
    return config.when() != Config.When.PROFITABLE;
  }
}
