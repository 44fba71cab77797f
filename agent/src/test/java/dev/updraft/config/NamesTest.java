package dev.updraft.config;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class NamesTest {

  @ParameterizedTest
  @ValueSource(
      strings = {
        "com.acme.Heat$Cell#step",
        "com.acme.Heat.Cell.step",
        "com.acme.Heat.Cell::step",
        "com/acme/Heat$Cell.step([FI)V",
        "com.acme.Heat$Cell#step:19",
        "com.acme.Heat$Cell#step@0",
        "at com.acme.Heat$Cell.step(Heat.java:19)",
        "at app//com.acme.Heat$Cell.step(Heat.java:19) ~[app.jar:1.0]",
        "com.acme.Heat$Cell.step(float[], int) line: 19",
        "com.acme.Heat.Cell#step(final float cells[], int n)",
        "com.acme.*#st*",
        "com.**#*",
        "com.acme.*"
      })
  void aMethodIsFoundAsPeopleWriteOrPasteIt(String written) {
    MethodPattern pattern =
        ConfigReader.parse("offload: ['" + written + "']").offload().get(0).method();
    assertTrue(pattern.matches("com/acme/Heat$Cell", "step", "([FI)V"));
    assertFalse(pattern.matches("org/acme/Heat$Cell", "step", "([FI)V"));
  }

  @Test
  void parametersPickOneOverload() {
    MethodPattern pattern = MethodPattern.parse("Grid#<init>(List<String>, int...)");
    assertTrue(pattern.matches("Grid", "<init>", "(Ljava/util/List;[I)V"));
    assertFalse(pattern.matches("Grid", "<init>", "(Ljava/util/List;I)V"));
  }

  @Test
  void oneStarStaysWithinAPackage() {
    assertFalse(ClassPattern.parse("com.acme.*").matches("com/acme/filters/Blur"));
    assertTrue(ClassPattern.parse("com.acme.**").matches("com/acme/filters/Blur"));
  }

  @Test
  void theBoundsOfASectionFollowJavasPrecedence() {
    DeclaredSection.Range range = DeclaredSection.parse("a[:n*(m+1)-n/2]").get(0).ranges().get(0);
    Map<String, Long> values = Map.of("n", 7L, "m", 2L);
    assertEquals(0, range.start().evaluate(values::get));
    assertEquals(18, range.length().evaluate(values::get));
  }

  @Test
  void nearMatchesComeNearestFirstAndLeaveOutTheFar() {
    assertEquals(
        List.of("step", "steps"), NearMatches.of("Setp", List.of("solve", "steps", "step")));
  }
}
