package dev.updraft.lift;

import dev.updraft.ir.AccessPath;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Kind;
import dev.updraft.ir.NewValue;
import dev.updraft.ir.NodeKind;
import dev.updraft.ir.Refusal;
import dev.updraft.ir.Refused;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;

/**
 * Calls of {@code add} on an {@code ArrayList} that the nest does not otherwise use, as in
 *
 * <pre>{@code
 * for (Point point : points) clusters.get(nearest(point)).members.add(point);
 * }</pre>
 *
 * The kernel records for each iteration what it would add to which list. The host then makes the
 * calls, in the order of the iterations.
 */
final class ListAppends {
  private final NestBuilder builder;
  private final Set<Route> targets = new LinkedHashSet<>();
  private final Set<Expr> listsRead = new LinkedHashSet<>();
  private int calls;
  private @Nullable Expr iteration;

  ListAppends(NestBuilder builder) {
    this.builder = builder;
  }

  /** A loop starts. The first is the root. */
  void enterLoop(Expr counter) {
    iteration = iteration == null ? counter : iteration;
  }

  /** Comes with each access to a field of an object. */
  void accessed(FieldInsnNode access, Expr holder) {
    if (access.owner.equals("java/util/ArrayList")
        || access.owner.equals("java/util/AbstractList")) {
      builder.requireInlining();
      builder.withEach(
          holder,
          list -> {
            listsRead.add(list);
            return list;
          });
    }
  }

  /** Lifts a call whose arguments have been popped, or says that its code is to be inlined. */
  boolean run(
      MethodInsnNode call, NodeKind.ClassRef receiver, List<Expr> arguments, FrameState frame) {
    Expr list = arguments.get(0);
    if (!receiver.name().equals("java.util.ArrayList")
        || !(call.name + call.desc).equals("add(Ljava/lang/Object;)Z")) {
      return false;
    }
    builder.requireInlining();
    if (!builder.values.isInRoot() || list.isChoice() || list.isVariable()) {
      throw builder.refuse(Refusal.CALL, "it calls List.add");
    }
    builder.world.requireUnaltered(receiver, "java/util/ArrayList");
    builder.objects.checkNotNull(list);
    targets.add(builder.arrays.route(list).all());
    builder.withEach(arguments.get(1), element -> append(list, element, frame));
    frame.push(builder.pool.integer(1));
    return true;
  }

  /**
   * Records the root's trips, which size the memories. Says whether they are new, so that the loop
   * must be lifted again.
   */
  boolean learns(Expr trips) {
    boolean isNew = calls > 0 && !trips.equals(builder.prunedPaths.rootTrips);
    builder.prunedPaths.rootTrips = trips;
    return isNew;
  }

  /** Refuses if the nest looks into a list that it adds to. */
  void requireUnread() {
    for (Route target : targets) {
      for (Expr list : listsRead) {
        if (!list.isVariable() && builder.holds(target.shares(builder.arrays.route(list)), false)) {
          throw new Refused(
              Refusal.DEPENDENCE, "it adds to " + target.name() + ", and reads " + list);
        }
      }
    }
  }

  private Expr append(Expr list, Expr element, FrameState frame) {
    Expr trips = Objects.requireNonNullElse(builder.prunedPaths.rootTrips, builder.pool.integer(1));
    Expr root = builder.pool.make(new NodeKind.Appended(calls++), Kind.REF, List.of(trips));
    builder.pool.named(root, "added to " + list);
    Route slot =
        new Route(root, AccessPath.EMPTY, List.of()).then(Objects.requireNonNull(iteration));
    NewValues.Place place = new NewValues.Place(slot, element, builder.guard, builder.body);
    NewValue value =
        new NewValue.Append(
            builder.values.existing(slot, list, ".list"),
            builder.values.build(place, slot, element, frame));
    builder.store(
        builder.values.flags(slot, value), slot.subscripts(), builder.pool.integer(1), slot.name());
    return element;
  }
}
