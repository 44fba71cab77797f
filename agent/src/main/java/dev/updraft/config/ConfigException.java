package dev.updraft.config;

/** A wrong config or option. The message is for the user, and starts with the place. */
public sealed class ConfigException extends RuntimeException {
  private static final long serialVersionUID = 1;

  ConfigException(String place, String problem) {
    super(place + ": " + problem);
  }

  /** The file is missing, or this user may not read it. That may be so for one process only. */
  public static final class Unopened extends ConfigException {
    private static final long serialVersionUID = 1L;

    Unopened(String place, String problem) {
      super(place, problem);
    }
  }
}
