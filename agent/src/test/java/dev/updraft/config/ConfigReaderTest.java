package dev.updraft.config;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.updraft.ir.MathMode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ConfigReaderTest {
  static final Path FIRST_FORMAT = Path.of("src/test/resources/formats/1/config.yaml");
  private static final String SMALL = "when: never\noffload:\n  - method: A#f\n    math: fast\n";

  @TempDir Path folder;

  @Test
  void theLogsSizeIsWrittenLikeAnyOther() {
    assertEquals(100L << 20, ConfigReader.parse("log-size: 100m").logSize());
    assertEquals(1536, ConfigReader.parse("Log_Size: 1.5 KiB").logSize());
  }

  @Test
  void loopKeysThatAKernelCanUseGiveNoWarning() {
    Config config =
        ConfigReader.parse(SMALL + "    loops: {line: 3, collapse: 6, vector-length: 256}");

    assertEquals(List.of(), config.warnings());
  }

  @Test
  void largerLoopKeysAreAcceptedWithOneWarningForTheWholeConfig() {
    Config config =
        ConfigReader.parse(
            """
            offload:
              - method: [A#f, A#g]
                loops:
                  - {line: 3, collapse: 7, vector-length: 257}
                  - {line: 9, collapse: 16, vector-length: 257}
            """);

    assertEquals(OptionalInt.of(16), config.offload().get(0).loops().get(1).collapse());
    assertEquals(
        List.of(
            "the config asks for more than a kernel can use: 'collapse: 7' counts as 6;"
                + " 'vector-length: 257' counts as 256; 'collapse: 16' counts as 6"),
        config.warnings());
  }

  @Test
  void everyRoundedValueIsAWarning() throws ConfigException {
    Config config =
        ConfigReader.parse(
            """
            offload:
              - method: A#f
                loops:
                  - {line: 3, vector-length: 100, tile: [10, 8]}
                  - {line: 5, tile: [32, 32]}
                  - {line: 7, vector-length: 64, tile: [32, 8]}
            """);

    assertEquals(
        List.of(
            "the config asks for more than a kernel can use: 'vector-length: 100' counts as 64;"
                + " 'tile: [10, 8]' counts as [8, 8];"
                + " 'tile: [32, 32]' is reduced to 256 threads in all"),
        config.warnings());
  }

  @Test
  void readsEveryKeyOfTheFirstFormat() throws IOException {
    Config config = ConfigReader.parse(Files.readString(FIRST_FORMAT));

    OptionalInt none = OptionalInt.empty();
    Rule filters =
        new Rule(
            new MethodPattern(new ClassPattern("com.acme.filters.*"), "apply*", null),
            MathMode.SPEC,
            true,
            true,
            List.of(new ArrayName.Field("weights")),
            List.of(new ArrayName.Variable("scratch"), new ArrayName.Argument(1)),
            DeclaredSection.parse("in[0:n]"),
            DeclaredSection.parse("out[1:n-2:2]"),
            DeclaredSection.parse("m[top:rows][0:columns]+v[0:n]"),
            List.of(
                new LoopRule(
                    OptionalInt.of(42),
                    none,
                    true,
                    false,
                    OptionalInt.of(2),
                    List.of(32, 8),
                    OptionalInt.of(128)),
                new LoopRule(none, OptionalInt.of(0), false, true, none, List.of(), none)));
    ClassPattern model = new ClassPattern("com.acme.Model");
    assertEquals(
        new Config(
            Config.Backend.OPENCL,
            "H100",
            Config.When.ALWAYS,
            Path.of("run-" + ProcessHandle.current().pid() + ".jsonl"),
            Long.MAX_VALUE,
            true,
            true,
            new DeviceMemory.Fixed(4L << 30),
            Path.of("sdk/tornadovm"),
            List.of(
                Rule.marking(new MethodPattern(new ClassPattern("com.acme.Heat"), "solve", null)),
                Rule.marking(
                    new MethodPattern(
                        new ClassPattern("com.acme.Grid"), "<init>", List.of("int", "int"))),
                filters),
            List.of(
                new DataRule(
                    List.of(new ArrayName.Member(model, "state")),
                    List.of(new MethodPattern(model, "<init>", null)),
                    List.of(new MethodPattern(model, "close", null)),
                    true,
                    List.of(new MethodPattern(model, "save", null)),
                    List.of(new MethodPattern(model, "load", null))))),
        config);
  }

  @Test
  void anEmptyFileMeansTheDefaults() {
    for (String text : List.of("", "# nothing\n", "---\n", "offload:\n", "log: ~\n")) {
      assertEquals(Config.DEFAULT, ConfigReader.parse(text), text);
    }
  }

  @Test
  void readsFilesAsEditorsSaveThem() throws IOException {
    for (byte[] bytes :
        List.of(
            ("\ufeff" + SMALL).getBytes(UTF_8),
            SMALL.getBytes(UTF_16),
            ("\ufeff" + SMALL.replace("\n", "\r\n")).getBytes(UTF_16LE),
            SMALL.replace("\n", "\r").getBytes(UTF_8),
            SMALL.replace("  ", "\t").getBytes(UTF_8),
            SMALL.replace("\n  ", "\n\t").replace(": ", ":\t").getBytes(UTF_8),
            SMALL.replace(' ', '\u00a0').getBytes(UTF_8))) {
      Files.write(folder.resolve("c.yaml"), bytes);
      assertEquals(ConfigReader.parse(SMALL), read("c.yaml"));
    }
  }

  @Test
  void namesTheEncodingAsTheCause() throws IOException {
    Files.writeString(folder.resolve("c.yaml"), "# caf\u00e9\n" + SMALL, ISO_8859_1);
    assertEquals("c.yaml: the file's encoding is not UTF-8; save it as UTF-8", failure("c.yaml"));
  }

  @Test
  void acceptsOtherSpellingsOfOneMeaning() {
    Config expected =
        ConfigReader.parse(
            """
            info: true
            device-memory: 512m
            offload:
              - {method: A#f, private-state: true, create: [a, b]}
              - {method: A#g, private-state: true, create: [a, b]}
              - method: A#h(int, int)
            """);
    assertEquals(
        expected,
        ConfigReader.parse(
            """
            Info: Yes
            DEVICE_MEMORY: 0.5 GiB
            offload:
              - &first
                Method: A.f
                privateState: on
                create: a, b
              - <<: *first
                method: A::g
              - A#h(int, int)
              - A#h(int,int)
            """));
  }

  @Test
  void anOptionWinsOverTheEnvironmentAndThatOverTheFile() throws IOException {
    Files.writeString(folder.resolve("c.yaml"), "device: file\nlog: a.jsonl\n" + SMALL);
    ConfigReader reader = new ConfigReader(folder, Map.of("UPDRAFT_DEVICE", "environment"));

    assertEquals("file", read("c.yaml").device());
    assertEquals("environment", reader.read("c.yaml").device());
    assertEquals("1", reader.read("c.yaml,device=1").device());
    assertEquals(Config.When.ALWAYS, read("when=always,config=c.yaml").when());
    assertNull(read("c.yaml,log=").log());
  }

  @Test
  void pathsMayHoldSpacesAndCommas() throws IOException {
    Files.writeString(folder.resolve("my config, v2.yaml"), SMALL);
    assertEquals(
        folder.resolve("a, b.jsonl"), read("my config, v2.yaml,log=\"a, b.jsonl\",").log());
    assertEquals(
        Path.of("C:\\temp\\new.jsonl"), ConfigReader.parse("log: C:\\temp\\new.jsonl").log());
  }

  @Test
  void wrongOptionsAreNamed() throws IOException {
    Files.writeString(folder.resolve("c.yaml"), SMALL);
    assertTrue(failure("c.yaml,bakend=opencl").endsWith("did you mean 'backend'?"));
    assertTrue(failure("c.yaml,when=allways").startsWith("the agent's options: 'when' is one of"));
    assertTrue(failure("").contains("no config file"));
    assertTrue(failure("d.yaml").startsWith("d.yaml: no such file"));
    assertTrue(failure("c.yaml,log=./c.yaml").contains("would erase it"));
  }

  @Test
  void refusesAFilePastTheSizeLimit() throws IOException {
    Files.writeString(folder.resolve("c.yaml"), "#".repeat(YamlTree.MOST_BYTES + 1));
    assertEquals("c.yaml: the file is larger than the limit of 1 MB", failure("c.yaml"));
  }

  private Config read(String options) {
    return new ConfigReader(folder, Map.of()).read(options);
  }

  private String failure(String options) {
    return assertThrows(ConfigException.class, () -> read(options)).getMessage();
  }
}
