package dev.updraft.boot;

import dev.updraft.config.Config;
import dev.updraft.log.Log;
import java.lang.instrument.Instrumentation;
import java.util.List;

/** The composition root: the parts of the agent for one config, from its start to its end. */
final class Startup {

  /** Builds the parts and starts weaving. */
  Startup(Config config, Log log, Instrumentation instrumentation) {}

  /** The lines that {@code status} prints about the marked methods. */
  List<String> status() {
    return List.of();
  }

  /** Restores the original bytecode, brings data home and frees the device. */
  void detach() {}

  /** The JVM is exiting. Other shutdown hooks may still run marked methods. */
  void exit() {}
}
