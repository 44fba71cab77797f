package dev.updraft.it;

import static org.junit.jupiter.api.Assertions.assertAll;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import dev.updraft.it.harness.Backend;
import dev.updraft.it.harness.Events;
import dev.updraft.it.harness.JvmTest;
import dev.updraft.it.harness.Project;
import dev.updraft.it.harness.Run;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import programs.shapes.Atomics;
import programs.shapes.Callees;
import programs.shapes.Counters;
import programs.shapes.Gallery;
import programs.shapes.InnerCode;
import programs.shapes.Matrices;
import programs.shapes.Moves;
import programs.shapes.ObjectData;
import programs.shapes.ObjectRows;
import programs.shapes.Pipelines;
import programs.shapes.Replacements;
import programs.shapes.Scratch;
import programs.shapes.Sums;
import programs.shapes.VaryingLengths;
import programs.tasks.Work;

/**
 * Loops as people write them. Each says on its own line whether it is launched, or the reason for
 * which it is not.
 */
class ShapesIT extends JvmTest {
  private static final Pattern EXPECTATION =
      Pattern.compile("(do \\{)?\\s*// expect ([\\w-]+)(?:, up (\\d+), down (\\d+))?");
  private static final List<Class<?>> SHAPES =
      List.of(
          Counters.class,
          Atomics.class,
          Matrices.class,
          Callees.class,
          Sums.class,
          Moves.class,
          ObjectRows.class,
          ObjectData.class,
          Pipelines.class,
          InnerCode.class,
          Replacements.class,
          Work.class,
          VaryingLengths.class,
          Scratch.class);

  @ParameterizedTest
  @EnumSource(Backend.class)
  void eachLoopFaresAsItsCommentSaysAndGivesTheJvmsResult(Backend backend) throws IOException {
    Run run =
        program(
                Gallery.class,
                SHAPES.stream().filter(one -> one != Work.class).map(Class::getName).toArray())
            .offloading(backend, "offload:\n  - method: 'programs.shapes.*#*'\n")
            .runLikePlain();

    assertEquals("", run.err());
    Events log = run.log();
    assertEquals(List.of(backend.word()), log.of("launch").values("backend"));
    List<Executable> checks = new ArrayList<>();
    for (Class<?> shapes : SHAPES) {
      String file = "it/src/test/java/" + shapes.getName().replace('.', '/') + ".java";
      List<String> lines = Files.readAllLines(Project.ROOT.resolve(file));
      for (int i = 0; i < lines.size(); i++) {
        Matcher comment = EXPECTATION.matcher(lines.get(i));
        if (comment.find()) {
          // The first instruction of a do loop is on its second line.
          int line = i + (comment.group(1) == null ? 1 : 2);
          checks.add(() -> assertFate(log, shapes, line, comment.group(2)));
          if (comment.group(3) != null && backend != Backend.THREADS) {
            String method = lines.get(i - 1).replaceAll(".* (\\w+)\\(.*", "#$1");
            checks.add(() -> assertMoved(log.of("upload"), method, comment.group(3)));
            checks.add(() -> assertMoved(log.of("download"), method, comment.group(4)));
          }
        }
      }
    }
    assertTrue(checks.size() > SHAPES.size());
    assertAll(checks);
  }

  private static void assertMoved(Events copies, String method, String ints) {
    List<JsonNode> own =
        copies.list().stream().filter(copy -> copy.get("site").asText().contains(method)).toList();
    assertEquals(Integer.BYTES * Long.parseLong(ints), new Events(own).sum("bytes"), own::toString);
  }

  private static void assertFate(Events log, Class<?> shapes, int line, String expected) {
    Set<String> fates = new TreeSet<>();
    for (JsonNode event : log.list()) {
      String site = event.path("site").asText();
      String kind = event.path("event").asText();
      if (site.startsWith(shapes.getName()) && site.endsWith(":" + line)) {
        fates.add(event.has("reason") ? event.get("reason").asText() : kind);
      }
    }
    assertTrue(
        fates.contains(expected) && fates.contains("launch") == expected.equals("launch"),
        shapes.getSimpleName() + ":" + line + " should be " + expected + " but is " + fates);
  }
}
