package dev.updraft.startup.boot;

import dev.updraft.config.Config;
import dev.updraft.config.ConfigException;
import dev.updraft.config.ConfigReader;
import dev.updraft.log.Console;
import dev.updraft.support.Daemons;
import dev.updraft.support.MonitorFuture;
import dev.updraft.weaving.classes.Classes;
import dev.updraft.weaving.rewrite.Weaving;
import java.io.IOException;
import java.lang.instrument.Instrumentation;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.security.AccessController;
import java.security.PrivilegedAction;
import java.util.concurrent.CompletionException;

/** The first class in the isolated loader that the entry classes call. */
public final class Boot {
  private static final int WRONG_CONFIG = 2;

  private Boot() {}

  /**
   * Starts the agent. Only a wrong config keeps the program from running; any other failure gives a
   * warning.
   */
  public static void premain(String options, Instrumentation instrumentation) {
    if (ActiveConfig.current() != null) {
      Console.say("warning: the agent is given twice; the second, '" + options + "', is ignored");
      return;
    }
    try {
      start(options, instrumentation);
    } catch (ConfigException e) {
      refuse(options, e);
    } catch (RuntimeException | LinkageError e) {
      Console.say("warning: the agent could not start, and the program runs without it: " + e);
    }
  }

  /**
   * Reads the config, makes the bridge and hooks into the JDK side by side. Each takes tens of
   * milliseconds, for which the program has to wait.
   */
  private static void start(String options, Instrumentation instrumentation) {
    MonitorFuture<Config> config =
        MonitorFuture.supplyAsync(
            () -> ConfigReader.ofThisProcess().read(options),
            reading -> Daemons.of("updraft-config", reading).start());
    JvmSetup.prepare(instrumentation);
    MonitorFuture<Boolean> bridge =
        MonitorFuture.supplyAsync(
            () -> {
              Weaving.prepare();
              return true;
            },
            making -> Daemons.of("updraft-bridge", making).start());
    Classes.of(instrumentation).close();
    try {
      ActiveConfig.start(options, config.join(), instrumentation);
      bridge.join();
    } catch (CompletionException e) {
      throw e.getCause() instanceof ConfigException mistake ? mistake : e;
    }
  }

  /** Answers the request in a file. */
  @SuppressWarnings("removal")
  public static void agentmain(String file, Instrumentation instrumentation) {
    // Under a security manager the entry classes, which called this, have no permissions.
    AccessController.doPrivileged(
        (PrivilegedAction<Boolean>)
            () -> {
              answer(file, instrumentation);
              return true;
            });
  }

  /**
   * Exits because of a wrong config. An unreadable file gives only a warning if the options were
   * inherited, because a child JVM may have another working directory or user.
   */
  private static void refuse(String options, ConfigException mistake) {
    String variable =
        mistake instanceof ConfigException.Unopened ? InheritedOptions.source(options) : "";
    if (variable.isEmpty()) {
      Console.say(String.valueOf(mistake.getMessage()));
      System.exit(WRONG_CONFIG);
    }
    Console.say(
        "warning: "
            + mistake.getMessage()
            + "; this JVM got the agent from "
            + variable
            + ", and runs without it");
  }

  private static void answer(String file, Instrumentation instrumentation) {
    try {
      AttachRequests.answer(AttachMessage.read(Path.of(file)), instrumentation)
          .write(Path.of(file));
    } catch (IOException | InvalidPathException | SecurityException e) {
      Console.say("warning: no request of the attach, status or detach command arrived: " + e);
    }
  }
}
