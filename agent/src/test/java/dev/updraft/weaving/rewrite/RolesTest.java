package dev.updraft.weaving.rewrite;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.updraft.config.Config;
import dev.updraft.config.ConfigException;
import dev.updraft.config.ConfigReader;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.tree.ClassNode;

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

  private static List<String> woven(ClassLoader loader) throws ConfigException, IOException {
    Config config =
        ConfigReader.parse(
            "backend: threads\noffload:\n  - method: " + Outer.class.getName() + "#marked\n");
    ClassNode type = new ClassNode();
    new ClassReader(Outer.class.getName()).accept(type, 0);
    MarkedCalls marked = new MarkedCalls(config.offload(), new Supertypes(loader, new HashMap<>()));
    return new Roles(config, new Relevance(config), marked, type)
        .choose(Set.of(), new NestedCalls(loader, new HashMap<>())).keySet().stream()
            .map(method -> method.name)
            .sorted()
            .toList();
  }
}
