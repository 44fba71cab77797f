package dev.updraft.startup.boot;

import dev.updraft.config.Config;
import dev.updraft.config.ConfigException;
import dev.updraft.config.ConfigReader;
import java.lang.instrument.Instrumentation;
import java.nio.file.Path;
import java.util.List;

/** Carries out {@code attach}, {@code status} and {@code detach} within the JVM they are about. */
final class AttachRequests {
  private static final String ABSENT = "the agent is not attached";

  private AttachRequests() {}

  /** Carries out a request. It never throws, but returns a failure as the answer. */
  static AttachMessage answer(AttachMessage request, Instrumentation instrumentation) {
    try {
      ActiveConfig active = ActiveConfig.current();
      return switch (request.kind()) {
        case ATTACH -> attach(request.lines().get(0), request.lines().get(1), instrumentation);
        case STATUS -> done(active == null ? List.of(ABSENT) : active.status(false));
        case DETACH -> active == null ? failed(ABSENT) : detach(active);
        case DONE, FAILED -> failed("an answer came in place of a request");
      };
    } catch (ConfigException e) {
      return failed(String.valueOf(e.getMessage()));
    } catch (RuntimeException | LinkageError e) {
      return failed("the agent failed: " + e);
    }
  }

  @SuppressWarnings("removal")
  private static AttachMessage attach(
      String directory, String options, Instrumentation instrumentation) {
    if (System.getSecurityManager() != null) {
      return failed("it has a security manager, under which nothing is offloaded");
    }
    Config config = new ConfigReader(Path.of(directory), System.getenv()).read(options);
    return done(
        ActiveConfig.start(options, config, instrumentation)
            .status(config.when() != Config.When.NEVER));
  }

  private static AttachMessage detach(ActiveConfig active) {
    ActiveConfig.stop();
    return done(List.of("detached after " + active.summary()));
  }

  private static AttachMessage done(List<String> lines) {
    return new AttachMessage(AttachMessage.Kind.DONE, lines);
  }

  private static AttachMessage failed(String reason) {
    return new AttachMessage(AttachMessage.Kind.FAILED, List.of(reason));
  }
}
