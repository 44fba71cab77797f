package dev.updraft.weaving.rewrite;

import dev.updraft.flow.Block;
import dev.updraft.flow.LoopBoundary;
import dev.updraft.flow.MethodFlow;
import dev.updraft.flow.Slot;
import dev.updraft.ir.Kind;
import dev.updraft.ir.Refusal;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/** Why a loop cannot have a gate. The weaver and {@code explain} both ask here. */
public final class MissingGate {
  /** The reason in the log. */
  public static final String REASON = "no-gate";

  /** For a loop that has operands on the stack as it starts or ends. */
  public static final Refusal IN_EXPRESSION = because("it lies in the middle of an expression");

  static final Refusal BEFORE_SUPER =
      because("it runs before an object's constructor has been called");

  private MissingGate() {}

  /** Null if the loop's exits allow a gate. It infers the types of the locals from the code. */
  public static @Nullable Refusal atExits(MethodFlow flow, LoopBoundary boundary) {
    return atExits(boundary, (block, slot) -> new ArrayTypes(flow).at(block, slot) != null);
  }

  /**
   * A gate stores back the variables that the loop leaves. For an object other than an array of
   * numbers that would need a cast, which may be illegal in the loop's class.
   *
   * @param holdsNumbers whether a local holds an array of numbers as a block starts
   */
  static @Nullable Refusal atExits(
      LoopBoundary boundary, BiPredicate<Block, Integer> holdsNumbers) {
    for (LoopBoundary.Exit exit : boundary.exits()) {
      for (Slot out : exit.outs()) {
        if (out.kind() == Kind.REF && !holdsNumbers.test(exit.target(), out.index())) {
          return because("it leaves an object in a variable that is read afterwards");
        }
      }
    }
    return boundary.exits().isEmpty() ? because("only an exception can end it") : null;
  }

  private static Refusal because(String detail) {
    return new Refusal(REASON, detail);
  }
}
