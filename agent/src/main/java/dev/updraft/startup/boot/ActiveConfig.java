package dev.updraft.startup.boot;

import dev.updraft.config.Config;
import dev.updraft.log.AgentLog;
import dev.updraft.log.Console;
import dev.updraft.support.Daemons;
import java.lang.instrument.Instrumentation;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The config that is in force, with its log and the running parts of the agent. A JVM has at most
 * one.
 */
final class ActiveConfig {
  private static @Nullable ActiveConfig current;

  private final String options;
  private final AgentLog log;
  private final Startup parts;
  private final Thread exitHook;

  private ActiveConfig(String options, Config config, Instrumentation instrumentation) {
    this.options = options;
    Console.open();
    log = new AgentLog(config.log(), config.logSize(), config.info(), Console::print);
    for (String warning : config.warnings()) {
      log.warn(warning);
    }
    parts = new Startup(config, log, instrumentation);
    exitHook = Daemons.of("updraft-exit", this::exit);
    Runtime.getRuntime().addShutdownHook(exitHook);
  }

  static synchronized @Nullable ActiveConfig current() {
    return current;
  }

  /** Stops the active config, if there is one, and starts another. */
  static synchronized ActiveConfig start(
      String options, Config config, Instrumentation instrumentation) {
    JvmSetup.prepare(instrumentation);
    stop();
    current = new ActiveConfig(options, config, instrumentation);
    return current;
  }

  static synchronized void stop() {
    ActiveConfig stopping = current;
    if (stopping != null) {
      current = null;
      Runtime.getRuntime().removeShutdownHook(stopping.exitHook);
      try {
        stopping.parts.detach();
      } finally {
        stopping.log.markEnd();
        stopping.log.close();
      }
    }
  }

  /**
   * The lines that {@code status} prints. With {@code chooseDevice} the device is started, so that
   * they name it or say what is wrong.
   */
  List<String> status(boolean chooseDevice) {
    List<String> lines = new ArrayList<>();
    lines.add("attached: " + options);
    lines.add("back end: " + parts.backend(chooseDevice));
    lines.addAll(parts.status());
    log.warnings().forEach(warning -> lines.add("warning: " + warning));
    lines.add(summary());
    return lines;
  }

  String summary() {
    return log.summary();
  }

  private void exit() {
    try {
      parts.exit();
    } finally {
      log.markEnd();
      log.exit();
    }
  }
}
