package dev.updraft.startup.boot;

import dev.updraft.backend.select.Devices;
import dev.updraft.backend.select.GpuNodes;
import dev.updraft.config.Config;
import dev.updraft.dispatch.Clock;
import dev.updraft.dispatch.Dispatcher;
import dev.updraft.dispatch.StoredProfile;
import dev.updraft.dispatch.Tuning;
import dev.updraft.log.Log;
import dev.updraft.residency.scope.Residency;
import dev.updraft.weaving.classes.Classes;
import dev.updraft.weaving.rewrite.Weaving;
import java.lang.instrument.Instrumentation;
import java.util.List;

/** The composition root: the parts of the agent for one config, from its start to its end. */
final class Startup {
  private final Classes classes;
  private final Dispatcher dispatch;
  private final Weaving weaving;

  /** Builds the parts and starts weaving. */
  Startup(Config given, Log log, Instrumentation instrumentation) {
    Config config = GpuNodes.settle(given);
    Clock clock = Clock.ofThisProcess();
    classes = Classes.of(instrumentation);
    Residency residency = new Residency(config, log);
    dispatch =
        new Dispatcher(
            config,
            log,
            classes,
            residency,
            () -> Devices.open(config, log, instrumentation),
            clock,
            Tuning.ofThisProcess(config.backend() != given.backend()),
            clock.isReal() ? StoredProfile.ofThisProgram(config) : new StoredProfile(null));
    weaving = Weaving.install(instrumentation, config, log, classes, dispatch, residency);
  }

  String backend(boolean chooseNow) {
    return dispatch.backend(chooseNow);
  }

  /** The lines that {@code status} prints about the marked methods. */
  List<String> status() {
    return weaving.status();
  }

  /** Restores the original bytecode, returns all data to the host and frees the device. */
  void detach() {
    try (classes;
        dispatch) {
      weaving.uninstall();
    }
  }

  /** The JVM is exiting. Other shutdown hooks may still run marked methods. */
  void exit() {
    weaving.reportUnmatched();
    dispatch.saveProfile();
  }
}
