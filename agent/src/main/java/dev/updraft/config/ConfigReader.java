package dev.updraft.config;

import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * Makes a {@link Config}. An option wins over the environment, and that over the file. Every method
 * reports a mistake as a {@link ConfigException}.
 */
public final class ConfigReader {
  private static final String DEVICE_VARIABLE = "UPDRAFT_DEVICE";

  private final Path directory;
  private final Map<String, String> environment;

  /**
   * A reader for one process.
   *
   * @param directory what relative paths start from
   */
  public ConfigReader(Path directory, Map<String, String> environment) {
    this.directory = directory;
    this.environment = environment;
  }

  /** A reader with this process's working directory and environment. */
  public static ConfigReader ofThisProcess() {
    return new ConfigReader(Path.of(""), System.getenv());
  }

  /** Reads the text of a config, with no options and no environment. */
  public static Config parse(String yaml) {
    return new ConfigReader(Path.of(""), Map.of())
        .config(new Fields(YamlTree.parse(yaml, "config"), Keys.TOP));
  }

  /** Reads what follows {@code -javaagent:updraft-agent.jar=}, and the file that it names. */
  public Config read(String options) {
    Fields given = new Fields(AgentOptions.parse(options), Keys.OPTION);
    Node.Scalar name = given.scalar("config");
    if (name == null) {
      throw new ConfigException(
          AgentOptions.PLACE, "no config file; write -javaagent:updraft-agent.jar=offload.yaml");
    }
    Path file = path(name, name.text());
    Fields fields = new Fields(YamlTree.read(file, name.text()), Keys.TOP);
    String device = environment.getOrDefault(DEVICE_VARIABLE, "").strip();
    if (!device.isEmpty()) {
      Node.Entry entry =
          new Node.Entry(
              new Node.Scalar(DEVICE_VARIABLE, "device"), new Node.Scalar(DEVICE_VARIABLE, device));
      fields.override(new Fields(new Node.Mapping(DEVICE_VARIABLE, List.of(entry)), Keys.TOP));
    }
    fields.override(given);
    Config config = config(fields);
    if (config.log() != null && absolute(config.log()).equals(absolute(file))) {
      throw new ConfigException(name.text(), "'log' names the config file, and would erase it");
    }
    return config;
  }

  private Config config(Fields fields) {
    Node.Scalar device = fields.scalar("device");
    Node.Scalar log = fields.scalar("log");
    Node.Scalar logSize = fields.scalar("log-size");
    Node.Scalar memory = fields.scalar("device-memory");
    Node.Scalar home = fields.scalar("tornado-home");
    return new Config(
        fields.choice("backend", Config.DEFAULT.backend()),
        device == null ? null : device.text(),
        fields.choice("when", Config.DEFAULT.when()),
        log == null ? null : path(log, withProcessId(log.text())),
        logSize == null ? Config.DEFAULT.logSize() : Sizes.logSize(logSize),
        fields.flag("info"),
        fields.flag("verify"),
        memory == null ? DeviceMemory.DEFAULT : Sizes.deviceMemory(memory),
        home == null ? null : path(home, home.text()),
        RuleReader.rules(fields.items("offload")),
        RuleReader.data(fields.items("data")));
  }

  private static String withProcessId(String path) {
    return path.contains("%p")
        ? path.replace("%p", Long.toString(ProcessHandle.current().pid()))
        : path;
  }

  private Path path(Node.Scalar value, String text) {
    for (int i = 0; i < text.length(); i++) {
      if (Character.isISOControl(text.charAt(i))) {
        throw value.wrong(
            "a path holds a control character. A backslash between double quotes is an escape;"
                + " put a Windows path in single quotes");
      }
    }
    try {
      // No shell expands a tilde in the middle of -javaagent, or in a file.
      return directory.resolve(
          text.startsWith("~/") ? System.getProperty("user.home") + text.substring(1) : text);
    } catch (InvalidPathException e) {
      throw value.wrong("'" + text + "' is not a path: " + e.getReason());
    }
  }

  private static Path absolute(Path path) {
    return path.toAbsolutePath().normalize();
  }
}
