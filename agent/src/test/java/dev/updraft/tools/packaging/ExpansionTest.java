package dev.updraft.tools.packaging;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;

class ExpansionTest {
  private final Map<String, ClassNode> classes = new TreeMap<>();

  @Test
  void rewrittenCodeGivesWhatTheJvmsOwnLinkingGives()
      throws IOException, ReflectiveOperationException {
    for (Class<?> member : Idioms.class.getNestMembers()) {
      ClassNode type = new ClassNode();
      new ClassReader(member.getName()).accept(type, 0);
      classes.put(type.name, type);
    }
    AgentJar.rewrite(classes);

    Object idioms = new Loader().loadClass(Idioms.class.getName()).getConstructor().newInstance();

    assertTrue(idioms.getClass() != Idioms.class);
    assertEquals(new Idioms().get(), ((Supplier<?>) idioms).get());
    assertEquals(List.of("toString"), dynamicCalls());
  }

  private List<String> dynamicCalls() {
    return classes.values().stream()
        .flatMap(type -> type.methods.stream())
        .flatMap(method -> Arrays.stream(method.instructions.toArray()))
        .filter(InvokeDynamicInsnNode.class::isInstance)
        .map(call -> ((InvokeDynamicInsnNode) call).name)
        .distinct()
        .toList();
  }

  private final class Loader extends ClassLoader {
    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
      ClassNode type = classes.get(name.replace('.', '/'));
      if (type == null || findLoadedClass(name) != null) {
        return super.loadClass(name, resolve);
      }
      ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
      type.accept(writer);
      byte[] bytes = writer.toByteArray();
      return defineClass(name, bytes, 0, bytes.length);
    }
  }
}
