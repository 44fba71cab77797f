package dev.updraft.boot;

import dev.updraft.config.Config;
import dev.updraft.config.ConfigException;
import dev.updraft.config.ConfigReader;
import dev.updraft.log.Console;
import java.lang.instrument.Instrumentation;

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
}
