package dev.updraft.boot;

import dev.updraft.config.Config;
import dev.updraft.config.ConfigException;
import dev.updraft.config.ConfigReader;
import dev.updraft.log.Console;
import java.io.IOException;
import java.lang.instrument.Instrumentation;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;

/** Where the entry classes hand over. */
public final class Boot {
  private static final int WRONG_CONFIG = 2;

  private Boot() {}

  /** Only a wrong config keeps the program from running. */
  public static void premain(String options, Instrumentation instrumentation) {
    if (Session.current() != null) {
      Console.say("warning: the agent is given twice; the second, '" + options + "', is ignored");
      return;
    }
    try {
      Config config = ConfigReader.ofThisProcess().read(options);
      Session.start(options, config, instrumentation);
    } catch (ConfigException e) {
      Console.say(String.valueOf(e.getMessage()));
      System.exit(WRONG_CONFIG);
    } catch (ReflectiveOperationException | RuntimeException | LinkageError e) {
      Console.say("warning: the agent could not start, and the program runs without it: " + e);
    }
  }

  /** Answers the request in a file. */
  public static void agentmain(String file, Instrumentation instrumentation) {
    try {
      Requests.answer(Message.read(Path.of(file)), instrumentation).write(Path.of(file));
    } catch (IOException | InvalidPathException e) {
      Console.say("warning: no request of the attach, status or detach command arrived: " + e);
    }
  }
}
