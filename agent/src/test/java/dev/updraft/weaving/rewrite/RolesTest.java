package dev.updraft.weaving.rewrite;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.updraft.config.Config;
import dev.updraft.config.ConfigException;
import dev.updraft.config.ConfigReader;
import dev.updraft.weaving.hooks.Role;
import java.io.IOException;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.InsnNode;
import org.objectweb.asm.tree.MethodNode;

class RolesTest {
  /** A class with loops that its nested classes call in several ways, and one that none calls. */
  static class Outer {
    static void marked(int[] a) {
      for (int i = 0; i < a.length; i++) {
        a[i] = i;
      }
    }

    static void unrelated(int[] a) {
      for (int i = 0; i < a.length; i++) {
        a[i] = 1;
      }
    }

    static void viaHelper(int[] a) {
      for (int i = 0; i < a.length; i++) {
        a[i] = 2;
      }
    }

    static void helper(int[] a) {
      viaHelper(a);
    }

    void inherited(int[] a) {
      for (int i = 0; i < a.length; i++) {
        a[i] = 3;
      }
    }

    static final class Task extends Outer {
      Runnable of(int[] a) {
        inherited(a);
        return new Runnable() {
          @Override
          public void run() {
            helper(a);
          }
        };
      }
    }
  }

  static class Elements {
    static void marked(int[] a) {
      IntStream.range(0, a.length).forEach(i -> a[i] = i);
      IntStream.range(0, a.length).forEach(i -> Outer.unrelated(a));
    }
  }

  static class Steps {
    static void run(int[] a) {
      largeSetUp(a);
      for (int step = 0; step < 10; step++) {
        marked(a);
        largeStep(a);
      }
      smallCheck(a);
    }

    static void start(int[] a) {
      run(a);
    }

    static void marked(int[] a) {
      a[0]++;
    }

    static void largeSetUp(int[] a) {
      a[1]++;
    }

    static void largeStep(int[] a) {
      a[2]++;
    }

    static void smallCheck(int[] a) {
      a[3]++;
    }
  }

  @Test
  void onlyTheLoopsThatNestedClassesMayReachAreWovenAlongWithAMarkedMethod() throws Exception {
    assertEquals(List.of("inherited", "marked", "viaHelper"), woven(getClass().getClassLoader()));
  }

  @Test
  void everyLoopIsWovenIfTheNestedClassesCannotBeRead() throws Exception {
    assertEquals(
        List.of("inherited", "marked", "unrelated", "viaHelper"),
        woven(ClassLoader.getPlatformClassLoader()));
  }

  @Test
  void aLargeMethodThatIsCalledOnlyBeforeATimeLoopIsNotWoven() throws Exception {
    assertEquals(List.of("largeStep", "marked", "run", "smallCheck"), wovenOfSteps("", ""));
  }

  @ParameterizedTest
  @CsvSource({"when: always,''", "'',resident: [a]", "'',create: [a]", "'',private-state: true"})
  void itIsWovenWhereEveryTransferCounts(String topLevel, String ofRule) throws Exception {
    assertTrue(wovenOfSteps(topLevel, "    " + ofRule).contains("largeSetUp"));
  }

  @Test
  void itIsWovenIfAMarkedMethodHandsItsRuleOnToIt() throws Exception {
    String start = "  - method: " + Steps.class.getName() + "#start";
    assertTrue(wovenOfSteps("", start).contains("largeSetUp"));
  }

  @Test
  void aLambdaThatLeadsToNoLoopOpensNoRegionUnlessAPromiseNeedsItsGuards() throws Exception {
    String marking = "offload:\n  - method: " + Elements.class.getName() + "#marked\n";
    assertEquals(List.of(true, false, true), opensRegions(marking));
    assertEquals(List.of(true, true, true), opensRegions(marking + "    resident: [a]"));
    assertEquals(List.of(true, true), opensRegions("backend: threads\n" + marking));
  }

  /** Whether each woven method of {@link Elements} opens a region, in the order of the source. */
  private static List<Boolean> opensRegions(String config) throws ConfigException, IOException {
    return roles(Elements.class, config, Elements.class.getClassLoader()).entrySet().stream()
        .sorted(Comparator.comparing(role -> role.getKey().name.replace("marked", "")))
        .map(role -> role.getValue().opensRegion())
        .toList();
  }

  private static List<String> wovenOfSteps(String before, String after)
      throws ConfigException, IOException {
    String rule = "\noffload:\n  - method: " + Steps.class.getName() + "#marked\n";
    return woven(Steps.class, before + rule + after, Steps.class.getClassLoader());
  }

  private static List<String> woven(ClassLoader loader) throws ConfigException, IOException {
    String config = "backend: threads\noffload:\n  - method: " + Outer.class.getName() + "#marked";
    return woven(Outer.class, config, loader);
  }

  private static List<String> woven(Class<?> owner, String config, ClassLoader loader)
      throws ConfigException, IOException {
    return roles(owner, config, loader).keySet().stream().map(each -> each.name).sorted().toList();
  }

  /** The methods whose names start with "large" are padded. */
  private static Map<MethodNode, Role> roles(Class<?> owner, String text, ClassLoader loader)
      throws ConfigException, IOException {
    Config config = ConfigReader.parse(text);
    ClassNode type = new ClassNode();
    new ClassReader(owner.getName()).accept(type, 0);
    for (MethodNode method : type.methods) {
      for (int i = 0; i < 1000 && method.name.startsWith("large"); i++) {
        method.instructions.insert(new InsnNode(Opcodes.NOP));
      }
    }
    MarkedCalls marked = new MarkedCalls(config.offload(), new Supertypes(loader, new HashMap<>()));
    return new Roles(config, new Relevance(config), marked, type)
        .choose(Set.of(), new NestedCalls(loader, new HashMap<>()));
  }
}
