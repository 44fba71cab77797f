package dev.updraft.config;

import java.util.List;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Type;

/**
 * The methods that a name stands for, such as {@code com.acme.filters.*#apply*} or {@code
 * com.acme.Grid#<init>(int, int)}.
 *
 * @param parameters types as in source code, with or without their package; null for every overload
 */
public record MethodPattern(ClassPattern owner, String name, @Nullable List<String> parameters) {
  /** Matches no method. */
  public static final MethodPattern NONE = new MethodPattern(new ClassPattern(""), "", null);

  /**
   * Reads a method in any of the usual spellings.
   *
   * @throws IllegalArgumentException with a message for the user
   */
  public static MethodPattern parse(String text) {
    return MethodSyntax.parse(text);
  }

  /** Cheap enough to ask for every class that loads. */
  public boolean mayMatchClass(String internalName) {
    return owner.matches(internalName);
  }

  /** Whether this stands for a method, which is named as in a class file. */
  public boolean matches(String internalName, String methodName, String descriptor) {
    // Many patterns share a class, so the name tells them apart sooner.
    return (Glob.matches(name, methodName)
            ? owner.matches(internalName)
            : methodName.equals("<init>") && namesConstructorOf(internalName))
        && matchesParameters(internalName, methodName, descriptor);
  }

  /** Javadoc calls a constructor by its class's name. */
  private boolean namesConstructorOf(String internalName) {
    return owner.matches(internalName) && !name.contains("*") && endsInName(internalName, name);
  }

  private boolean matchesParameters(String internalName, String methodName, String descriptor) {
    if (parameters == null) {
      return true;
    }
    Type[] actual = Type.getArgumentTypes(descriptor);
    // The source of an inner class's constructor does not show the outer instance.
    int hidden = actual.length - parameters.size();
    boolean hidesOuter =
        hidden == 1
            && methodName.equals("<init>")
            && internalName.startsWith(actual[0].getInternalName() + "$");
    if (hidden != 0 && !hidesOuter) {
      return false;
    }
    for (int i = 0; i < parameters.size(); i++) {
      if (!endsInName(actual[hidden + i].getClassName().replace('.', '/'), parameters.get(i))) {
        return false;
      }
    }
    return true;
  }

  private static boolean endsInName(String internalName, String written) {
    return Glob.matches(written, internalName) || Glob.matches("**." + written, internalName);
  }

  /** Whether it names neither a class nor a method, as {@code com.acme.**#*} does. */
  public boolean isBulk() {
    return name.equals("*") && owner.glob().endsWith("*");
  }

  @Override
  public String toString() {
    return owner
        + "#"
        + name
        + (parameters == null ? "" : "(" + String.join(", ", parameters) + ")");
  }
}
