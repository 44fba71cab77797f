package dev.updraft.config;

import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ManualTest {
  private static final Path DOCS = Path.of("../docs");

  @Test
  void theReferenceHasARowForEveryKey() throws IOException {
    String reference = Files.readString(DOCS.resolve("config.md"));
    for (Keys keys : List.of(Keys.TOP, Keys.RULE, Keys.LOOP, Keys.DATA)) {
      for (String key : keys.words()) {
        assertTrue(Pattern.compile("\n\\|[^|]*`" + key + "`").matcher(reference).find(), key);
      }
    }
  }

  @Test
  void everyConfigInTheDocsIsValid() throws IOException {
    try (Stream<Path> files = Files.list(DOCS)) {
      for (Path page : files.filter(file -> file.toString().endsWith(".md")).toList()) {
        Pattern.compile("(?s)```yaml\n(.*?)```")
            .matcher(Files.readString(page))
            .results()
            .forEach(
                yaml ->
                    assertDoesNotThrow(() -> ConfigReader.parse(yaml.group(1)), page::toString));
      }
    }
  }
}
