package dev.updraft.tools.scan;

import dev.updraft.config.MethodPattern;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.objectweb.asm.Type;

/** A method, named as in a class file. */
public record ScannedMethod(String owner, String name, String descriptor) {

  /** Its name in a config, unless it has characters that a config cannot spell. */
  public Optional<String> pattern() {
    String text = toString();
    try {
      boolean exact =
          !text.contains("*") && MethodPattern.parse(text).matches(owner, name, descriptor);
      return exact ? Optional.of(text) : Optional.empty();
    } catch (IllegalArgumentException e) {
      return Optional.empty();
    }
  }

  @Override
  public String toString() {
    return Stream.of(Type.getArgumentTypes(descriptor))
        .map(Type::getClassName)
        .map(type -> type.substring(type.lastIndexOf('.') + 1))
        .collect(Collectors.joining(", ", owner.replace('/', '.') + "#" + name + "(", ")"));
  }
}
