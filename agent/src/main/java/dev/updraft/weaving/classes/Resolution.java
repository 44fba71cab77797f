package dev.updraft.weaving.classes;

import dev.updraft.weaving.classes.Classes.DeclaredField;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldNode;

/**
 * Finds members as section 5.4 of the JVM specification does. It gives no answer where the JVM
 * would throw, or where a class on the way cannot be read.
 */
final class Resolution {
  private final Classes classes;

  Resolution(Classes classes) {
    this.classes = classes;
  }

  Optional<MethodCode> resolve(Class<?> owner, String name, String descriptor) {
    for (Class<?> type : superclasses(owner)) {
      Optional<MethodCode> declared = classes.code(type, name, descriptor);
      if (declared.isPresent() || classes.declaration(type).isEmpty()) {
        return declared;
      }
    }
    List<MethodCode> inherited = mostSpecific(owner, name, descriptor);
    return onlyDefault(inherited).or(() -> inherited.stream().findFirst());
  }

  Optional<MethodCode> select(Class<?> receiver, Class<?> owner, String name, String descriptor) {
    MethodCode resolved = resolve(owner, name, descriptor).orElse(null);
    if (resolved == null || resolved.isStatic() || !owner.isAssignableFrom(receiver)) {
      return Optional.empty();
    }
    if (has(resolved, Opcodes.ACC_PRIVATE | Opcodes.ACC_FINAL)) {
      return Optional.of(resolved);
    }
    for (Class<?> type : superclasses(receiver)) {
      if (classes.declaration(type).isEmpty()) {
        return Optional.empty();
      }
      MethodCode declared = classes.code(type, name, descriptor).orElse(null);
      if (declared != null && overrides(declared, resolved)) {
        return Optional.of(declared);
      } else if (declared != null && !canReadUpTo(type, resolved.owner())) {
        // It may override by way of a class between the two.
        return Optional.empty();
      }
    }
    return onlyDefault(mostSpecific(receiver, name, descriptor));
  }

  Optional<DeclaredField> field(Class<?> owner, String name, String descriptor) {
    for (Class<?> type : superclasses(owner)) {
      Set<Class<?>> declarers = new LinkedHashSet<>(List.of(type));
      addInterfaces(type, declarers);
      for (Class<?> declarer : declarers) {
        ClassNode node = classes.declaration(declarer).orElse(null);
        if (node == null) {
          return Optional.empty();
        }
        for (FieldNode field : node.fields) {
          if (field.name.equals(name) && field.desc.equals(descriptor)) {
            return Optional.of(new DeclaredField(declarer, field));
          }
        }
      }
    }
    return Optional.empty();
  }

  private boolean canReadUpTo(Class<?> lower, Class<?> upper) {
    return superclasses(lower).stream()
        .takeWhile(type -> type != upper)
        .allMatch(type -> classes.declaration(type).isPresent());
  }

  private boolean overrides(MethodCode lower, MethodCode upper) {
    if (has(lower, Opcodes.ACC_PRIVATE | Opcodes.ACC_STATIC)) {
      return false;
    }
    if (has(upper, Opcodes.ACC_PUBLIC | Opcodes.ACC_PROTECTED)
        || (lower.owner().getClassLoader() == upper.owner().getClassLoader()
            && lower.owner().getPackageName().equals(upper.owner().getPackageName()))) {
      return true;
    }
    // A class in another package can override a package-private method through an intermediate
    // override that made it visible.
    for (Class<?> between = lower.owner().getSuperclass();
        between != null && between != upper.owner();
        between = between.getSuperclass()) {
      MethodCode middle =
          classes.code(between, upper.method().name, upper.method().desc).orElse(null);
      if (middle != null && overrides(middle, upper) && overrides(lower, middle)) {
        return true;
      }
    }
    return false;
  }

  private List<MethodCode> mostSpecific(Class<?> start, String name, String descriptor) {
    Set<Class<?>> interfaces = new LinkedHashSet<>();
    for (Class<?> type : superclasses(start)) {
      addInterfaces(type, interfaces);
    }
    List<MethodCode> all = new ArrayList<>();
    for (Class<?> type : interfaces) {
      if (classes.declaration(type).isEmpty()) {
        return List.of();
      }
      classes
          .code(type, name, descriptor)
          .filter(code -> !has(code, Opcodes.ACC_PRIVATE | Opcodes.ACC_STATIC))
          .ifPresent(all::add);
    }
    return all.stream()
        .filter(code -> all.stream().noneMatch(other -> hides(other, code)))
        .toList();
  }

  private static boolean hides(MethodCode lower, MethodCode upper) {
    return lower.owner() != upper.owner() && upper.owner().isAssignableFrom(lower.owner());
  }

  private static Optional<MethodCode> onlyDefault(List<MethodCode> candidates) {
    List<MethodCode> defaults = candidates.stream().filter(MethodCode::hasBody).toList();
    return defaults.size() == 1 ? Optional.of(defaults.get(0)) : Optional.empty();
  }

  private static List<Class<?>> superclasses(Class<?> start) {
    List<Class<?>> chain = new ArrayList<>();
    for (Class<?> type = start.isArray() ? Object.class : start;
        type != null;
        type = type.isInterface() ? Object.class : type.getSuperclass()) {
      chain.add(type);
    }
    return chain;
  }

  private static void addInterfaces(Class<?> type, Set<Class<?>> found) {
    for (Class<?> direct : type.getInterfaces()) {
      if (found.add(direct)) {
        addInterfaces(direct, found);
      }
    }
  }

  private static boolean has(MethodCode code, int anyOfTheFlags) {
    return (code.method().access & anyOfTheFlags) != 0;
  }
}
