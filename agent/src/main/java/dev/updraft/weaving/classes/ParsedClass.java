package dev.updraft.weaving.classes;

import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.MethodNode;

/**
 * The declaration of a class, and the code of those of its methods that have been asked for. A
 * library's class may have hundreds of others. Reading them would delay the program, and would make
 * HotSpot spend a third of a second on compiling ASM's reader.
 */
public final class ParsedClass {
  final ClassNode declaration;

  private final Class<?> type;

  /** It is null if the declaration holds the code already. */
  private final @Nullable ClassReader file;

  private final Set<String> declared = new HashSet<>();
  private final Map<String, MethodCode> parsed = new ConcurrentHashMap<>();

  private ParsedClass(Class<?> type, ClassNode declaration, @Nullable ClassReader file) {
    this.type = type;
    this.declaration = declaration;
    this.file = file;
    for (MethodNode method : declaration.methods) {
      declared.add(method.name + method.desc);
    }
  }

  static ParsedClass ofFile(Class<?> type, byte[] bytes) {
    ClassReader file = new ClassReader(bytes);
    ClassNode declaration = new ClassNode();
    file.accept(declaration, ClassReader.SKIP_CODE);
    return new ParsedClass(type, declaration, file);
  }

  static ParsedClass ofTree(Class<?> type, ClassNode withCode) {
    ParsedClass whole = new ParsedClass(type, withCode, null);
    withCode.methods.forEach(whole::add);
    return whole;
  }

  /**
   * Reads one method of a class file, which is given by name and descriptor. A reader changes
   * nothing but its cache of immutable constants, so threads may share it.
   */
  public static MethodNode readMethod(ClassReader file, String key, int options) {
    ClassNode holder =
        new ClassNode(Opcodes.ASM9) {
          @Override
          public @Nullable MethodVisitor visitMethod(
              int access, String name, String descriptor, String signature, String[] exceptions) {
            return key.startsWith(name) && key.equals(name + descriptor)
                ? super.visitMethod(access, name, descriptor, signature, exceptions)
                : null;
          }
        };
    file.accept(holder, options);
    return holder.methods.get(0);
  }

  /** All threads get the same node for a method. */
  Optional<MethodCode> code(String key) {
    if (file != null && declared.contains(key) && !parsed.containsKey(key)) {
      add(readMethod(file, key, ClassReader.SKIP_FRAMES));
    }
    return Optional.ofNullable(parsed.get(key));
  }

  private void add(MethodNode method) {
    if (method.instructions.size() > 0) {
      // The list numbers its instructions on first use, which threads must not race to do.
      method.instructions.get(0);
    }
    parsed.putIfAbsent(method.name + method.desc, new MethodCode(type, method));
  }
}
