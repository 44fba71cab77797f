package dev.updraft.weaving.classes;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.lang.instrument.ClassDefinition;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.security.ProtectionDomain;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.zip.Adler32;
import net.bytebuddy.agent.ByteBuddyAgent;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.IntInsnNode;
import org.objectweb.asm.tree.MethodNode;

/** Another transformer, which gives a different answer each time, changes what {@code get} does. */
class RedefinitionTest {
  private final Instrumentation instrumentation = ByteBuddyAgent.install();
  private final Classes classes = Classes.of(instrumentation);
  private final AtomicInteger calls = new AtomicInteger();
  private final ClassFileTransformer other =
      new ClassFileTransformer() {
        @Override
        public byte[] transform(
            ClassLoader loader, String name, Class<?> type, ProtectionDomain domain, byte[] bytes) {
          return type == Changed.class || type == Unchanged.class
              ? raised(bytes, calls.incrementAndGet())
              : null;
        }
      };

  static final class Changed {
    static int get() {
      return 1000;
    }
  }

  static final class Unchanged {
    static int get() {
      return 1000;
    }
  }

  static final class Redefined {
    static int get() {
      return 1000;
    }
  }

  @BeforeEach
  void add() {
    instrumentation.addTransformer(other, true);
  }

  @AfterEach
  void remove() {
    instrumentation.removeTransformer(other);
    classes.close();
  }

  @Test
  void theCodeIsThatWhichRunsAfterEachRetransformation() throws UnmodifiableClassException {
    for (int round = 1; round <= 3; round++) {
      assertEquals(Changed.get(), read(Changed.class));
      long generation = classes.generation();
      instrumentation.retransformClasses(Changed.class);
      assertNotEquals(generation, classes.generation());
      assertTrue(classes.retransform(Changed.class));
      assertEquals(round, calls.get());
    }
    assertNotEquals(1000, Changed.get());
    assertEquals(Changed.get(), read(Changed.class));
  }

  @Test
  void readingAndWeavingDoNotApplyAnotherTransformer() {
    assertEquals(1000, read(Unchanged.class));
    assertTrue(classes.retransform(Unchanged.class));
    assertEquals(1000, Unchanged.get());
    assertEquals(0, calls.get());
  }

  @Test
  void aRetransformationKeepsTheRedefinitionOfAWovenClass() throws Exception {
    assertTrue(classes.retransform(Redefined.class));
    byte[] bytes = raised(Classes.classFile(Redefined.class).orElseThrow(), 7);
    instrumentation.redefineClasses(new ClassDefinition(Redefined.class, bytes));
    instrumentation.retransformClasses(Redefined.class);
    assertEquals(1007, Redefined.get());
    assertEquals(1007, read(Redefined.class));
  }

  @Test
  void aClassOfTheJdkCountsAsAlteredOnceItIsRetransformed() throws UnmodifiableClassException {
    assertFalse(classes.isAltered(Adler32.class));
    long generation = classes.generation();
    instrumentation.retransformClasses(Adler32.class);
    assertNotEquals(generation, classes.generation());
    assertTrue(classes.isAltered(Adler32.class));
  }

  private int read(Class<?> type) {
    return constantOf(classes.code(type, "get", "()I").orElseThrow().method()).operand;
  }

  private static byte[] raised(byte[] bytes, int amount) {
    ClassNode node = new ClassNode();
    new ClassReader(bytes).accept(node, 0);
    node.methods.stream()
        .filter(method -> method.name.equals("get"))
        .forEach(method -> constantOf(method).operand += amount);
    ClassWriter writer = new ClassWriter(0);
    node.accept(writer);
    return writer.toByteArray();
  }

  private static IntInsnNode constantOf(MethodNode method) {
    for (var instruction : method.instructions) {
      if (instruction instanceof IntInsnNode constant) {
        return constant;
      }
    }
    throw new AssertionError("no constant in " + method.name);
  }
}
