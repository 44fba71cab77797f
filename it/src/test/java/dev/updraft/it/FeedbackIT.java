package dev.updraft.it;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.updraft.it.harness.JvmTest;
import dev.updraft.it.harness.Run;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import programs.Messages;

/** Holds {@code explain}, {@code info} and the log to one story, which is what the run does. */
class FeedbackIT extends JvmTest {
  private static final int NESTS = 60;
  private static final Pattern VERDICT = Pattern.compile("  (\\d+): (.*)");

  @Test
  void whatExplainAndInfoPrintIsWhatThenHappens() throws IOException {
    Path source = write("Nests.java", nests(new Random(19)));
    assertEquals(0, ToolProvider.getSystemJavaCompiler().run(null, null, null, "-g", "" + source));
    String config = "when: always\noffload: ['Nests#nest*']";
    write("c.yaml", config);

    Map<String, String> predicted =
        verdicts(updraft("explain", "-cp", ".", "c.yaml").run().succeeded().out());
    Run run = java("-cp", ".", "Nests").agent(config, "backend=threads", "info=true").run();
    Map<String, String> told = verdicts(run.succeeded().err());
    Set<String> launched = new TreeSet<>();
    run.log().of("launch").values("site").forEach(site -> launched.add(site.split(":")[1]));

    assertEquals(launched, offloaded(told).keySet(), run::toString);
    assertEquals(predicted.keySet(), told.keySet());
    List<String> lines = Files.readAllLines(source);
    List<String> mismatches = new ArrayList<>();
    for (String line : told.keySet()) {
      if (!Objects.equals(offloaded(told).get(line), offloaded(predicted).get(line))) {
        int at = Integer.parseInt(line);
        mismatches.add(
            lines.subList(at - 1, at + 2) + predicted.get(line) + " / " + told.get(line));
      }
    }
    assertEquals(List.of(), mismatches);
    for (String kind : List.of("collapsed", "offloaded with", "not offloaded")) {
      assertTrue(predicted.values().stream().filter(line -> line.contains(kind)).count() > 3, kind);
    }
  }

  @Test
  void explainSaysWhatDependsOnSizes() throws IOException {
    write("c.yaml", marking(Messages.class, "*"));
    updraft("explain", "-cp", classPath(Messages.class), "c.yaml")
        .run()
        .succeeded()
        .printed(
            "copyin(q[1:n-2][1:n-2]) copyout(p[1:n-2][1:n-2])",
            "not offloaded: its results follow from the number of iterations",
            "the original runs for sizes at which two iterations meet in an element",
            "decided at entry: whether its iterations are independent depends on stride",
            "not offloaded: it has only 100 iterations",
            "not offloaded: it leaves an object in a variable that is read afterwards",
            " iterations, and only once it is hot");
  }

  @Test
  void infoSpeaksInTheNamesOfTheSource() throws IOException {
    Run run =
        program(Messages.class)
            .agent(marking(Messages.class, "*"), "backend=threads", "when=always", "info=true")
            .run()
            .succeeded()
            .said(
                "an entry of one iteration was launched",
                "an entry was not offloaded: a[i+k]",
                "target is not source",
                "not offloaded: it leaves an object in a variable that is read afterwards",
                "native method Messages.clock (a lambda of Messages)");
    assertFalse(run.err().matches("(?s).*#shift\n  \\d+: offloaded.*"), run::toString);
    for (String line : run.err().lines().toList()) {
      assertFalse(line.matches(".*(null is null|0x0|arg\\$|\\?.*\\?.*\\?|.{160}).*"), line);
    }
  }

  private static Map<String, String> verdicts(String text) {
    Map<String, String> byLine = new TreeMap<>();
    for (String line : text.lines().toList()) {
      Matcher verdict = VERDICT.matcher(line);
      if (verdict.matches()) {
        byLine.put(verdict.group(1), verdict.group(2));
      }
    }
    return byLine;
  }

  private static Map<String, String> offloaded(Map<String, String> verdicts) {
    Map<String, String> some = new TreeMap<>(verdicts);
    some.values().removeIf(verdict -> !verdict.startsWith("offloaded"));
    return some;
  }

  /** Nests of two loops over flat arrays or rows, with and without dependences of each kind. */
  private static String nests(Random random) {
    StringBuilder methods = new StringBuilder("public class Nests {\n");
    StringBuilder calls = new StringBuilder();
    for (int i = 0; i < NESTS; i++) {
      boolean flat = random.nextBoolean();
      String type = flat ? "double[]" : "double[][]";
      String array = flat ? "new double[256 * 256]" : "new double[256][256]";
      methods.append(
          "static void nest%d(int n, double s, %s a, %s b) {\n".formatted(i, type, type));
      methods.append(loop("i", random)).append(loop("j", random));
      String target = element(flat, random);
      String value = element(flat, random) + " * " + element(flat, random) + " + 1";
      if (random.nextInt(6) == 0) {
        // A chain through all iterations, which no transformation can shorten.
        value = "s = s * " + value;
      }
      methods.append(target).append(" = ").append(value).append(";\n}\n");
      calls.append("nest%d(256, 0, %s, %s);\n".formatted(i, array, array));
    }
    return methods + "public static void main(String[] none) {\n" + calls + "}}";
  }

  private static String loop(String counter, Random random) {
    String header =
        random.nextInt(4) == 0
            ? "for (int K = n - 2; K >= 1; K--)\n"
            : "for (int K = 1; K < n - 1; K++)\n";
    return header.replace("K", counter);
  }

  private static String element(boolean flat, Random random) {
    List<String> rows = List.of("i", "i", "i", "i", "i - 1", "i + 1", flat ? "0" : "i");
    List<String> columns = List.of("j", "j", "j", "j", "j - 1", "j + 1", "0");
    return (flat ? "%s[(%s) * n + %s]" : "%s[%s][%s]")
        .formatted(
            random.nextInt(4) == 0 ? "b" : "a",
            rows.get(random.nextInt(rows.size())),
            columns.get(random.nextInt(columns.size())));
  }
}
