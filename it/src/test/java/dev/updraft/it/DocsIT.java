package dev.updraft.it;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.updraft.it.harness.Events;
import dev.updraft.it.harness.Jdk;
import dev.updraft.it.harness.JvmTest;
import dev.updraft.it.harness.Project;
import dev.updraft.it.harness.Run;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Runs the blocks that are marked {@code sh}, in order, as a reader would. */
class DocsIT extends JvmTest {

  @Test
  void theReadmeWorksInAFreshCheckout() throws IOException {
    for (Path file : sources(Project.ROOT)) {
      Path copy = folder.resolve(Project.ROOT.relativize(file));
      Files.createDirectories(copy.getParent());
      Files.copy(file, copy, StandardCopyOption.COPY_ATTRIBUTES);
    }

    // That one command is what runs this test.
    String commands = commandsOf("README.md").replaceAll("(?m)^\\./test\\b.*", "");

    run(commands, Jdk.CURRENT)
        .printed("The results match", "NBody#step", "times as fast")
        .said("best of 5 rounds");
  }

  @Test
  void theTutorialWorksFromTheJarAlone() throws IOException {
    Files.copy(Project.AGENT, folder.resolve("updraft-agent.jar"));

    Run run = run(commandsOf("docs/tutorial.md"), Jdk.NEWEST);

    run.printed("Wrote tuned.yaml");
    run.printed("- method: 'org.apache.commons.math3.util.MathArrays#convolve(", "detached after");
    assertEquals(1, matches("checksum (\\w+)", run.out()).distinct().count(), run.out());
    assertTrue(Events.read(folder.resolve("run.jsonl")).of("launch").count() > 0, run::toString);
  }

  @Test
  void everyLinkBetweenFilesLeadsSomewhere() throws IOException {
    for (Path page : sources(Project.ROOT)) {
      if (page.toString().endsWith(".md")) {
        matches("]\\((?!http|#)([^)#\\s]+)", Files.readString(page))
            .forEach(
                link -> assertTrue(Files.exists(page.resolveSibling(link)), page + ": " + link));
      }
    }
  }

  private Run run(String commands, Jdk jdk) throws IOException {
    Path script =
        write("commands.sh", "trap 'kill $(jobs -p) 2> /dev/null || :' EXIT\n" + commands);
    String path = jdk.tool("java").getParent() + File.pathSeparator + System.getenv("PATH");
    return start(List.of("bash", "-e", script.toString()), Map.of("PATH", path))
        .finish()
        .succeeded();
  }

  private static String commandsOf(String page) throws IOException {
    String text = Files.readString(Project.ROOT.resolve(page));
    return String.join("", matches("(?s)```sh\n(.*?)```", text).toList());
  }

  private static Stream<String> matches(String pattern, String text) {
    return Pattern.compile(pattern).matcher(text).results().map(match -> match.group(1));
  }

  /** It never looks into a build folder, where other tests are making and deleting files. */
  private static List<Path> sources(Path folder) throws IOException {
    List<Path> found = new ArrayList<>();
    try (Stream<Path> entries = Files.list(folder)) {
      for (Path entry : entries.toList()) {
        if (!entry.endsWith("target") && !entry.endsWith(".git")) {
          found.addAll(Files.isDirectory(entry) ? sources(entry) : List.of(entry));
        }
      }
    }
    return found;
  }
}
