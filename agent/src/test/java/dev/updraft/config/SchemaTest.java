package dev.updraft.config;

import static org.junit.jupiter.api.Assertions.assertEquals;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.networknt.schema.InputFormat;
import com.networknt.schema.Schema;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SpecificationVersion;
import dev.updraft.ir.MathMode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SchemaTest {
  private final String text =
      Files.readString(Path.of("src/main/resources/dev/updraft/config/updraft.schema.json"));
  private final JsonNode tree = new ObjectMapper().readTree(text);
  private final Schema schema =
      SchemaRegistry.withDefaultDialect(SpecificationVersion.DRAFT_7).getSchema(text);

  SchemaTest() throws IOException {}

  @Test
  void hasTheParsersKeys() {
    assertEquals(Keys.TOP.words(), keys(""));
    assertEquals(Keys.RULE.words(), keys("/definitions/rule"));
    assertEquals(Keys.LOOP.words(), keys("/definitions/loop"));
    assertEquals(Keys.DATA.words(), keys("/definitions/data"));
  }

  @Test
  void hasTheParsersChoices() {
    assertEquals(words(Config.Backend.values()), choices("/properties/backend"));
    assertEquals(words(Config.When.values()), choices("/properties/when"));
    assertEquals(words(MathMode.values()), choices("/definitions/rule/properties/math"));
  }

  @Test
  void acceptsAFileWithEveryKey() throws IOException {
    String yaml = Files.readString(ConfigReaderTest.FIRST_FORMAT);
    assertEquals(List.of(), schema.validate(yaml, InputFormat.YAML));
  }

  @ParameterizedTest
  @ValueSource(strings = {"line", "index", "collapse", "vector-length"})
  void agreesWithTheParserOnTheRangeOfANumber(String key) {
    String others = key.equals("line") || key.equals("index") ? "" : "line: 1, ";
    for (int number : new int[] {-1, 0, 1, 16, 17, 1024, 1025, 65_535, 65_536}) {
      assertAgreement("offload: [{method: A#f, loops: [{" + others + key + ": " + number + "}]}]");
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "offload: [A#f]",
        "offload: [{math: fast}]",
        "offload: [{method: A#f, loops: [{line: 1, index: 0}]}]",
        "data: [{arrays: A#a}]",
        "device-memory: 1.5GB",
        "device-memory: lots",
        "log-size: 100MB",
        "log-size: 10%",
        "colour: blue"
      })
  void assertAgreement(String yaml) {
    boolean parses = true;
    try {
      ConfigReader.parse(yaml);
    } catch (ConfigException e) {
      parses = false;
    }
    assertEquals(parses, schema.validate(yaml, InputFormat.YAML).isEmpty(), yaml);
  }

  private List<String> keys(String pointer) {
    List<String> keys = new ArrayList<>();
    tree.at(pointer + "/properties").fieldNames().forEachRemaining(keys::add);
    return keys;
  }

  private List<String> choices(String pointer) {
    List<String> choices = new ArrayList<>();
    tree.at(pointer + "/enum").forEach(choice -> choices.add(choice.asText()));
    return choices;
  }

  private static List<String> words(Enum<?>[] constants) {
    return Stream.of(constants).map(each -> each.name().toLowerCase(Locale.ROOT)).toList();
  }
}
