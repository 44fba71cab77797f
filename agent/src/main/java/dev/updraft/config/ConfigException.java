package dev.updraft.config;

/** A wrong config or option. The message is for the user, and starts with the place. */
public final class ConfigException extends RuntimeException {
  private static final long serialVersionUID = 1;

  ConfigException(String place, String problem) {
    super(place + ": " + problem);
  }
}
