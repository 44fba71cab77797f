package dev.updraft.startup.boot;

import dev.updraft.config.Config;
import dev.updraft.log.AgentLog;
import dev.updraft.log.Console;
import dev.updraft.support.Daemons;
import java.lang.instrument.Instrumentation;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The time during which one config is in force. A JVM has one at most. */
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
    if (config.offload().isEmpty()) {
      log.warn("the config marks no method; list some under 'offload'");
    }
    parts = new Startup(config, log, instrumentation);
    exitHook = Daemons.of("updraft-exit", this::exit);
    Runtime.getRuntime().addShutdownHook(exitHook);
  }

  static synchronized @Nullable ActiveConfig current() {
    return current;
  }

  /** Ends the session that is running, if there is one, and starts another. */
  static synchronized ActiveConfig start(
      String options, Config config, Instrumentation instrumentation)
      throws ReflectiveOperationException {
    JvmSetup.prepare(instrumentation);
    stop();
    current = new ActiveConfig(options, config, instrumentation);
    return current;
  }

  static synchronized void stop() {
    ActiveConfig ending = current;
    if (ending != null) {
      current = null;
      Runtime.getRuntime().removeShutdownHook(ending.exitHook);
      try {
        ending.parts.detach();
      } finally {
        ending.log.close();
      }
    }
  }

  /** {@code chooseDevice} starts the device, so that the lines name it or say what is wrong. */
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
      log.exit();
    }
  }
}
