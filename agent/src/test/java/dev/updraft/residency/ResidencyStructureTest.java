package dev.updraft.residency;

import static org.junit.jupiter.api.Assertions.assertEquals;

import com.tngtech.archunit.core.domain.Dependency;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaFieldAccess;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;

/**
 * Holds the classes of the runtime to one direction. A nested class counts as part of its outer
 * class.
 */
class ResidencyStructureTest {
  private static final JavaClasses CLASSES =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importPackages("dev.updraft.residency");

  @Test
  void classesFormNoCycle() {
    Map<String, Set<String>> uses = new TreeMap<>();
    for (JavaClass type : CLASSES) {
      Set<String> used = uses.computeIfAbsent(outermost(type), name -> new TreeSet<>());
      for (Dependency dependency : type.getDirectDependenciesFromSelf()) {
        used.add(outermost(dependency.getTargetClass()));
      }
      used.remove(outermost(type));
    }
    // Taking away the classes that use no remaining class leaves those that lead into a cycle.
    for (int before = -1; before != uses.size(); ) {
      before = uses.size();
      uses.values().forEach(used -> used.retainAll(uses.keySet()));
      uses.values().removeIf(Set::isEmpty);
    }
    assertEquals(Map.of(), uses);
  }

  @Test
  void noClassWritesAFieldOfAnother() {
    List<String> writes =
        CLASSES.stream()
            .flatMap(type -> type.getFieldAccessesFromSelf().stream())
            .filter(access -> access.getAccessType() == JavaFieldAccess.AccessType.SET)
            .filter(
                access ->
                    !outermost(access.getOriginOwner()).equals(outermost(access.getTargetOwner())))
            .map(JavaFieldAccess::getDescription)
            .toList();
    assertEquals(List.of(), writes);
  }

  @Test
  void everyFieldThatChangesIsPrivate() {
    List<String> open =
        CLASSES.stream()
            .flatMap(type -> type.getFields().stream())
            .filter(field -> !field.getModifiers().contains(JavaModifier.FINAL))
            .filter(field -> !field.getModifiers().contains(JavaModifier.PRIVATE))
            .map(field -> field.getFullName())
            .toList();
    assertEquals(List.of(), open);
  }

  private static String outermost(JavaClass type) {
    return type.getBaseComponentType().getName().replaceAll("\\$.*", "");
  }
}
