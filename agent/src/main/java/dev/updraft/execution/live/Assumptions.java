package dev.updraft.execution.live;

import dev.updraft.ir.Expr;
import dev.updraft.ir.Exprs;
import dev.updraft.ir.Kind;
import dev.updraft.ir.NodeKind;
import dev.updraft.weaving.classes.FieldReader;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Values that some expressions had when a plan or a binding was made. They are checked in the order
 * asked, so a cast is checked before a field is read through it.
 */
public final class Assumptions {
  private static final Set<String> IMMUTABLE =
      Set.of("jdk.incubator.vector", "jdk.internal.foreign.layout");
  private static final int DEEPEST_FIXED = 5;

  private final List<Expr> asked = new ArrayList<>();
  private final List<@Nullable Long> answers = new ArrayList<>();
  private final Set<Expr> seen = new HashSet<>();

  /** The value now, which must be the same wherever the assumptions are to hold. */
  public long assume(Expr expr, EntryValues values) {
    long value = values.applyAsLong(expr);
    if (!isFixed(expr, values, DEEPEST_FIXED)) {
      add(expr, value);
    }
    return value;
  }

  /** As {@link #assume(Expr, EntryValues)}, for a value that no entry has had yet. */
  public long assume(Expr expr, long value) {
    add(expr, value);
    return value;
  }

  /**
   * Whether it can never change, so that no entry need check it. A static final reference is fixed
   * once it is set, and so are the final fields of the species and layouts that it leads to.
   */
  private static boolean isFixed(Expr expr, EntryValues values, int depth) {
    NodeKind node = expr.nodeKind();
    if (node instanceof NodeKind.Field field) {
      FieldReader reader = LoadedField.readerOf(field.member());
      Class<?> owner = reader.owner();
      boolean isTrusted =
          reader.isStatic()
              ? expr.kind() == Kind.REF && owner != System.class && values.reference(expr) != null
              : owner.getClassLoader() == null && IMMUTABLE.contains(owner.getPackageName());
      if (!reader.isFinal() || !isTrusted) {
        return false;
      }
    } else if (!expr.isConstant()
        && !(node instanceof NodeKind.Is || node instanceof NodeKind.Same)) {
      return false;
    }
    return depth > 0 && expr.operands().stream().allMatch(one -> isFixed(one, values, depth - 1));
  }

  /** Records that a volatile field must be read at this point in the order, whatever its value. */
  void read(Expr expr) {
    add(expr, null);
  }

  /** Visits them in order. The answer is null for a field that only has to be read. */
  void forEach(BiConsumer<Expr, @Nullable Long> visitor) {
    for (int i = 0; i < asked.size(); i++) {
      visitor.accept(asked.get(i), asked.get(i).kind() == Kind.REF ? null : answers.get(i));
    }
  }

  public boolean holdFor(EntryValues values) {
    for (int i = 0; i < asked.size(); i++) {
      Expr expr = asked.get(i);
      Long answer = answers.get(i);
      if (expr.kind() == Kind.REF) {
        values.reference(expr);
      } else {
        long value = values.applyAsLong(expr);
        if (answer != null && value != answer) {
          return false;
        }
      }
    }
    return true;
  }

  /**
   * The same assumptions in a pool of their own, so that they keep no other expression of the
   * analysis alive.
   */
  public Assumptions compact() {
    Assumptions compact = new Assumptions();
    Exprs pool = new Exprs();
    Map<Expr, Expr> copies = new HashMap<>();
    for (int i = 0; i < asked.size(); i++) {
      compact.add(pool.copy(asked.get(i), copies), answers.get(i));
    }
    return compact;
  }

  /** The heap that they keep alive, counted in expressions, if they are {@link #compact}. */
  public int footprint() {
    return asked.isEmpty() ? 0 : asked.size() + asked.get(0).pool().footprint();
  }

  private void add(Expr expr, @Nullable Long answer) {
    if (!expr.isConstant() && (answer == null || seen.add(expr))) {
      asked.add(expr);
      answers.add(answer);
    }
  }
}
