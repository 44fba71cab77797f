package dev.updraft.weaving.classes;

import java.util.List;

/**
 * What a lambda's or a method reference's class does: its method {@code methodName} passes the
 * captured values and then its own arguments to the implementation.
 *
 * @param referenceKind how the implementation is called, as one of ASM's {@code Opcodes.H_*}
 * @param owner the class that the call names
 */
public record Lambda(
    String methodName,
    int referenceKind,
    Class<?> owner,
    String name,
    String descriptor,
    List<FieldReader> captures) {

  public Lambda {
    captures = List.copyOf(captures);
  }
}
