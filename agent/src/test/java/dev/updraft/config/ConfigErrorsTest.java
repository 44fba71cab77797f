package dev.updraft.config;

import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import java.io.IOException;
import java.nio.file.Files;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class ConfigErrorsTest {
  private static final String RULE = "offload:\n  - method: A#f\n";

  static Stream<Arguments> mistakes() {
    return Stream.of(
        arguments("info: true\nbakend: opencl", 2, "did you mean 'backend'?"),
        arguments("backend: opncl", 1, "did you mean 'opencl'?"),
        arguments("info: ture", 1, "did you mean 'true'?"),
        arguments("info: true\n\nInfo: false", 3, "duplicate key 'info', first given at config:1"),
        arguments(RULE + "math: fast", 3, "'math' belongs in an entry of 'offload'"),
        arguments(RULE + "    method: A#g", 3, "duplicate key 'method'"),
        arguments(RULE + "  - method: A#f\n    math: fast", 3, "already marked with other keys"),
        arguments(RULE + "  - math: fast", 3, "needs a 'method'"),
        arguments(RULE + "      math: fast", 3, "indentation"),
        arguments(RULE + "\t\t\tmath: fast", 3, "indent with spaces"),
        arguments(RULE + "    loops:\n\t- line: 8\n        seq: true", 4, "indent with spaces"),
        arguments(RULE + "    copyin: [in[0:n]]\n", 3, "needs quotes"),
        arguments(RULE + "    copyin: [\"in[0..n]\"]", 3, "name[start:length]"),
        arguments(RULE + "    create: [a, b\ninfo: true\n", 3, "bracket is not closed"),
        arguments(RULE + "    loops:\n      - seq: true", 4, "either a 'line' or an 'index'"),
        arguments(RULE + "    loops: [{line: 0}]", 3, "from 1 to 65535"),
        arguments(RULE + "    loops: [{line: 3, seq: on, independent: on}]", 3, "cannot be both"),
        arguments("offload:\n  - method: com.acme.Heat #step", 2, "names no method"),
        arguments("offload:\n  - method: *#apply", 2, "quotes"),
        arguments("offload:\n  - method: \"A#f\ninfo: true\n", 2, "a quote is not closed"),
        arguments("offload:\n  - method:A#f", 2, "a space must follow the colon"),
        arguments("backend:opencl\ninfo: true", 1, "a space must follow the colon"),
        arguments("info: true\nbackend opencl\nwhen: never", 2, "a colon must follow"),
        arguments("- method: A#f", 1, "expected keys"),
        arguments("backend: [opencl]", 1, "not a list"),
        arguments("log-size: 100", 1, "from 1k up"),
        arguments("log-size: 10%", 1, "such as 500k"),
        arguments("device-memory: 80", 1, "such as 80%"),
        arguments("device-memory: 120%", 1, "up to 100%"),
        arguments("log: \"C:\\Users\\me\\run.jsonl\"", 1, "single quotes"),
        arguments("log: \"C:\\temp\\run.jsonl\"", 1, "single quotes"),
        arguments("data:\n  - arrays: [state]\n    enter: A#f", 2, "names no class"),
        arguments(RULE + "    create: [state..cache]", 3, "not a path of fields"),
        arguments(RULE + "    create: ['this.state#cache']", 3, "not a path of fields"),
        arguments("data:\n  - arrays: [A#state]", 2, "needs 'enter'"),
        arguments("info: true\n---\ninfo: false", 3, "a second document"),
        arguments("info: true\nlog: a\u0001", 2, "U+0001"),
        arguments("log: !!java.io.File [x]", 1, "is not allowed"),
        arguments("log: &a [*a]", 1, "alias with no anchor"),
        arguments("log: " + "[".repeat(100_000), 1, "limit of 16"),
        arguments("log: " + "x".repeat(1_001), 1, "limit of 1000 characters"),
        arguments(aliasesOfAliases(), 5, "limit of 50000 values"));
  }

  @ParameterizedTest(name = "{2}")
  @MethodSource("mistakes")
  void aMistakeIsNamedWithItsLine(String yaml, int line, String cause) {
    String message =
        assertThrows(ConfigException.class, () -> ConfigReader.parse(yaml)).getMessage();
    assertTrue(message.startsWith("config:" + line + ": ") && message.contains(cause), message);
  }

  @Property(seed = "1", tries = 1500)
  void aSlipOfOneCharacterIsReadOrGetsItsLine(
      @ForAll @IntRange(max = 10_000) int position, @ForAll @IntRange(max = 127) int typed)
      throws IOException {
    StringBuilder text = new StringBuilder(Files.readString(ConfigReaderTest.FIRST_FORMAT));
    text.setCharAt(position % text.length(), (char) typed);
    try {
      ConfigReader.parse(text.toString());
    } catch (ConfigException e) {
      assertTrue(e.getMessage().matches("(?s)config:\\d+: .+"), e.getMessage());
    }
  }

  private static String aliasesOfAliases() {
    StringBuilder yaml = new StringBuilder("k0: &k0 [x, x, x, x, x, x, x, x, x]\n");
    for (int i = 1; i < 30; i++) {
      yaml.append("k" + i + ": &k" + i + " [" + ("*k" + (i - 1) + ", ").repeat(9) + "]\n");
    }
    return yaml.toString();
  }
}
