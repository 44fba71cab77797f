package dev.updraft;

import static com.tngtech.archunit.base.DescribedPredicate.describe;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.junit.jupiter.api.Assertions.assertEquals;

import com.tngtech.archunit.core.domain.Dependency;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** Holds each package to the sentence "Uses a, b and c." in its {@code package-info.java}. */
class ArchitectureTest {
  private static final String ROOT = "dev.updraft.";
  private static final Pattern USES = Pattern.compile("Uses (.*?)\\.( |$)");
  private static final JavaClasses CLASSES =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importPackages("dev.updraft");

  @Test
  void aPackageUsesOnlyThePackagesThatItNames() throws IOException {
    Map<String, Set<String>> unnamed = new TreeMap<>();
    for (JavaClass type : CLASSES) {
      Set<String> used = unnamed.computeIfAbsent(type.getPackageName(), name -> new TreeSet<>());
      for (Dependency dependency : type.getDirectDependenciesFromSelf()) {
        String target = dependency.getTargetClass().getPackageName();
        if (target.startsWith(ROOT) && !target.equals(type.getPackageName())) {
          used.add(target.substring(ROOT.length()));
        }
      }
    }
    for (Map.Entry<String, Set<String>> entry : unnamed.entrySet()) {
      namedBy(entry.getKey()).forEach(entry.getValue()::remove);
    }
    unnamed.values().removeIf(Set::isEmpty);
    assertEquals(Map.of(), unnamed);
  }

  @Test
  void packagesFormNoCycle() {
    slices().matching(ROOT + "(**)").should().beFreeOfCycles().check(CLASSES);
  }

  @Test
  void noTwoTopLevelClassesShareAName() {
    Set<String> names = new TreeSet<>();
    List<String> repeated =
        CLASSES.stream()
            .filter(JavaClass::isTopLevelClass)
            .map(JavaClass::getSimpleName)
            .filter(name -> !name.equals("package-info") && !names.add(name))
            .toList();
    assertEquals(List.of(), repeated);
  }

  @Test
  void analysisTouchesNoFilesThreadsOrLoadedClasses() {
    noClasses()
        .that(
            describe(
                "are in analysis/",
                (JavaClass type) -> Files.isDirectory(folder("analysis", type.getPackageName()))))
        .should()
        .dependOnClassesThat()
        .haveNameMatching(
            "java\\.(io\\.File.*|nio\\.file\\..*|lang\\.(Thread|ClassLoader)|lang\\.instrument\\..*)")
        .check(CLASSES);
  }

  @Test
  void eachLibraryStaysInThePackageThatItServes() {
    Map.of(
            "org.jocl..", "backend.opencl",
            "org.snakeyaml..", "config",
            "com.fasterxml..", "tools.report",
            "picocli..", "tools.cli",
            "net.bytebuddy..", "tools.cli")
        .forEach(
            (library, user) ->
                noClasses()
                    .that()
                    .resideOutsideOfPackage(ROOT + user)
                    .should()
                    .dependOnClassesThat()
                    .resideInAPackage(library)
                    .check(CLASSES));
  }

  private static List<String> namedBy(String name) throws IOException {
    Path folder = folder(Files.isDirectory(folder("agent", name)) ? "agent" : "analysis", name);
    String text = Files.readString(folder.resolve("package-info.java"));
    Matcher sentence = USES.matcher(text.replaceAll("\\{@code|}", "").replaceAll("[\\s*]+", " "));
    return sentence.find() ? List.of(sentence.group(1).split("[ ,]+")) : List.of();
  }

  private static Path folder(String module, String name) {
    return Path.of("..", module, "src/main/java", name.replace('.', '/'));
  }
}
