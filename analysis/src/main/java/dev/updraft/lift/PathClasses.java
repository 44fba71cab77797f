package dev.updraft.lift;

import dev.updraft.ir.Expr;
import dev.updraft.ir.Kind;
import dev.updraft.ir.Layout;
import dev.updraft.ir.Memory;
import dev.updraft.ir.NodeKind;
import dev.updraft.ir.Refusal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;

/**
 * The classes of the objects on a path, such as {@code shapes[i]}. They are listed at entry. If
 * there are several, the kernel loads from a table which of them an object has.
 */
final class PathClasses {
  private static final int MOST_CLASSES = 8;

  private final NestBuilder builder;

  /** The class of each receiver for which one target of a call is being inlined. */
  private final Map<Expr, NodeKind.ClassRef> narrowed = new HashMap<>();

  PathClasses(NestBuilder builder) {
    this.builder = builder;
  }

  /** The classes that a reference on a path can have here; none if no program is running. */
  List<NodeKind.ClassRef> of(Expr reference) {
    NodeKind.ClassRef only = narrowed.get(reference);
    if (only != null) {
      return List.of(only);
    }
    builder.unrolling.prefer(reference);
    List<NodeKind.ClassRef> classes = at(builder.arrays.route(reference));
    if (classes.size() > 1) {
      builder.unrolling.consider(reference);
    }
    if (classes.size() > MOST_CLASSES
        || (classes.size() > 1 && classes.stream().anyMatch(one -> one.name().startsWith("[")))) {
      throw builder.refuse(Refusal.OBJECTS, "the class of " + reference + " depends on the data");
    }
    return classes;
  }

  /** The classes at the end of a route, up to one more than a nest can tell apart. */
  List<NodeKind.ClassRef> at(Route route) {
    // Asking for the class makes it an assumption, which is checked before the path is followed.
    builder.world.classOf(route.root());
    List<NodeKind.ClassRef> classes = new ArrayList<>();
    while (classes.size() <= MOST_CLASSES) {
      Expr next =
          route.describe(new NodeKind.Representative(route.path(), classes.size()), Kind.REF);
      if (builder.holds(next.equalTo(next.like(0)), true)) {
        break;
      }
      classes.add(builder.world.classOf(next).orElseThrow());
    }
    return classes;
  }

  /** Where a reference on a path is an instance of a class. */
  Expr isInstance(Expr reference, NodeKind.ClassRef type) {
    List<NodeKind.ClassRef> classes = of(reference);
    if (classes.stream().allMatch(own -> builder.world.isSubtype(own, type))) {
      return builder.arrays.isNull(reference).not();
    }
    List<Expr> cases = cases(reference, classes);
    Expr is = builder.pool.truth(false);
    for (int i = 0; i < classes.size(); i++) {
      is = builder.world.isSubtype(classes.get(i), type) ? is.or(cases.get(i)) : is;
    }
    return is;
  }

  /** Adds a fault for the objects on a path that fail a cast. */
  void cast(Expr reference, NodeKind.ClassRef type) {
    List<NodeKind.ClassRef> classes = of(reference);
    if (classes.stream().allMatch(own -> builder.world.isSubtype(own, type))) {
      return;
    }
    if (classes.stream().noneMatch(own -> builder.world.isSubtype(own, type))) {
      throw builder.refuse(Refusal.EXCEPTION, reference + " is no " + type.name());
    }
    Expr passes = isInstance(reference, type).or(builder.arrays.isNull(reference));
    builder.throwsIf(passes.not(), reference + " is no " + type.name());
  }

  /**
   * Lifts a call once for each class of its receiver, and joins the frames that result. The classes
   * that are no {@code owner} of the method have been kept away by a test or a cast.
   */
  void dispatch(
      Expr receiver, NodeKind.ClassRef owner, FrameState frame, Consumer<FrameState> call) {
    Expr outer = builder.guard;
    List<NodeKind.ClassRef> classes = new ArrayList<>(of(receiver));
    List<Expr> cases = new ArrayList<>(cases(receiver, List.copyOf(classes)));
    for (int i = classes.size() - 1; i >= 0; i--) {
      if (!builder.world.isSubtype(classes.get(i), owner)) {
        classes.remove(i);
        cases.remove(i);
      }
    }
    Expr any =
        cases.stream()
            .reduce(Expr::or)
            .orElseThrow(
                () -> builder.refuse(Refusal.EXCEPTION, receiver + " is no " + owner.name()));
    builder.throwsIf(any.not(), receiver + " is null");
    FrameState joined = null;
    for (int i = classes.size() - 1; i >= 0; i--) {
      FrameState arm = frame.copy();
      builder.guard = outer.and(cases.get(i));
      narrowed.put(receiver, classes.get(i));
      call.accept(arm);
      joined = joined == null ? arm : arm.orElse(cases.get(i), joined);
    }
    narrowed.remove(receiver);
    builder.guard = outer;
    frame.become(Objects.requireNonNull(joined));
  }

  /** For each class, where the reference has exactly that one. At most one of them holds. */
  private List<Expr> cases(Expr reference, List<NodeKind.ClassRef> classes) {
    if (classes.size() == 1) {
      return List.of(builder.arrays.isNull(reference).not());
    }
    Route route = builder.arrays.route(reference);
    Layout layout = new Layout.ClassTags(route.root(), route.path(), List.copyOf(classes));
    Memory table = new Memory(route.name() + ".class", layout, route.extents());
    Expr tag = builder.load(table, route.subscripts(), table.name());
    List<Expr> cases = new ArrayList<>();
    Expr rest = builder.pool.truth(true);
    for (int i = 0; i < classes.size(); i++) {
      Expr is = tag.equalTo(tag.like(i));
      cases.add(rest.and(is));
      rest = rest.and(is.not());
    }
    return cases;
  }
}
