package dev.updraft.boot;

import dev.updraft.config.Config;
import dev.updraft.log.Log;
import java.io.IOException;
import java.lang.instrument.Instrumentation;

/** Where the entry classes hand over. */
public final class Boot {
  private Boot() {}

  public static void premain(String options, Instrumentation instrumentation)
      throws IOException, ReflectiveOperationException {
    Jvm.prepare(instrumentation);
    new Startup(Config.DEFAULT, Log.none(), instrumentation);
  }
}
