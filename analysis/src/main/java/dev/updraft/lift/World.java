package dev.updraft.lift;

import dev.updraft.flow.MethodFlow;
import dev.updraft.ir.Definition;
import dev.updraft.ir.Expr;
import dev.updraft.ir.NodeKind;
import dev.updraft.ir.Op;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;

/**
 * The program around a loop: its classes, and the values at one entry. A nest is right for every
 * entry that would have got the same answers. Methods throw {@link Refused} for what is missing.
 */
public interface World {
  /** A method with code. Its flow is the same object each time. */
  record Method(NodeKind.ClassRef owner, MethodFlow flow) {}

  /**
   * The value of a number or a condition that is known at entry; empty if no program is running.
   */
  OptionalLong value(Expr known);

  /** As {@link #value}, for a branch that can as well be left to the kernel. */
  OptionalLong branch(Expr known);

  /**
   * The values at one entry, on which the nest does not come to depend: they only guide choices
   * that are proved for each entry. Empty if no program is running.
   */
  Optional<ToLongFunction<Expr>> sample();

  /**
   * The loop reads a volatile field, which must be read before what is asked about later.
   *
   * @param inInnerLoop whether one iteration may read it many times
   */
  void readInOrder(Expr known, boolean inInnerLoop);

  /** The class of a reference that is known at entry and is not null. */
  Optional<NodeKind.ClassRef> classOf(Expr reference);

  /**
   * The first expression asked about that refers to the same object, so that aliases get one name.
   */
  Expr firstName(Expr array);

  /** A class that the code of {@code from} names. */
  NodeKind.ClassRef find(NodeKind.ClassRef from, String internalName);

  boolean isSubtype(NodeKind.ClassRef type, NodeKind.ClassRef supertype);

  /** Refuses if a use of the class would run an initialiser. */
  void requireInitialised(NodeKind.ClassRef type);

  /**
   * Refuses if a class of the JDK whose methods are lifted without their code has been given other
   * code.
   */
  default void requireUnaltered(NodeKind.ClassRef from, String internalName) {}

  /** For an operator of {@code StrictMath} that is not native, what lifts its code when asked. */
  default Optional<Supplier<Definition>> definition(Op op) {
    return Optional.empty();
  }

  /** Notes that the original code would run some of the work on other threads. */
  default void usesOtherThreads() {}

  /** Notes that the original code computes with the Vector API. */
  default void usesVectors() {}

  /** The method that a call runs. A virtual call without a receiver class runs the one it names. */
  Method callee(NodeKind.ClassRef from, MethodInsnNode call, NodeKind.@Nullable ClassRef receiver);

  /** A field; for a static one, as {@link #requireInitialised}. */
  NodeKind.Member field(NodeKind.ClassRef from, FieldInsnNode access);

  /** The fields of a new object. Refuses if the object has a finalizer. */
  List<NodeKind.Member> instanceFields(NodeKind.ClassRef type);

  /** The static fields that a class declares. Refuses as {@link #requireInitialised}. */
  List<NodeKind.Member> staticFields(NodeKind.ClassRef type);
}
