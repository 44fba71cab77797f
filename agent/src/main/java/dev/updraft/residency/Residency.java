package dev.updraft.residency;

import dev.updraft.backend.Device;
import dev.updraft.config.Config;
import dev.updraft.log.Log;
import java.util.List;

/** Runs kernels on the program's arrays. */
public final class Residency implements AutoCloseable {
  public Residency(Config config, Log log) {}

  public Scope newScope() {
    return new Scope();
  }

  public Scope noRegion() {
    return new Scope();
  }

  public Outcome launch(
      Device device, Scope scope, String site, List<Use> uses, boolean mayFault, Work work) {
    return Outcome.NO_MEMORY;
  }

  public void hostAccess(Scope scope, String site, List<Use> uses) {}

  public Traffic bytesToMove(Scope scope, List<Use> uses) {
    return new Traffic(0, 0, 0);
  }

  public void bringAllHome(String site, String why) {}

  @Override
  public void close() {}
}
