package dev.updraft.boot;

import dev.updraft.classes.Classes;
import dev.updraft.config.Config;
import dev.updraft.config.Rule;
import dev.updraft.log.Log;
import dev.updraft.residency.Residency;
import dev.updraft.residency.Scope;
import dev.updraft.rewrite.Weaving;
import dev.updraft.weave.Gate;
import dev.updraft.weave.LiveValues;
import dev.updraft.weave.Offloader;
import java.lang.instrument.Instrumentation;
import java.util.List;

/** The composition root: the parts of the agent for one config, from its start to its end. */
final class Startup {
  private final Classes classes;
  private final Weaving weaving;

  /** Builds the parts and starts weaving. */
  Startup(Config config, Log log, Instrumentation instrumentation) {
    classes = Classes.of(instrumentation);
    Residency residency = new Residency(config, log);
    Offloader offloader = site -> new Shut();
    weaving = Weaving.install(instrumentation, config, log, classes, offloader, residency);
  }

  /** The lines that {@code status} prints about the marked methods. */
  List<String> status() {
    return weaving.status();
  }

  /** Restores the original bytecode, brings data home and frees the device. */
  void detach() {
    try (classes) {
      weaving.uninstall();
    }
  }

  /** The JVM is exiting. Other shutdown hooks may still run marked methods. */
  void exit() {
    weaving.reportUnmatched();
  }

  private static final class Shut implements Gate {
    @Override
    public boolean wants(long span) {
      return false;
    }

    @Override
    public int enter(LiveValues values, Rule rule, Scope scope) {
      return DECLINED;
    }
  }
}
