package dev.updraft.lift;

import dev.updraft.flow.Block;
import dev.updraft.flow.NaturalLoop;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Kind;
import dev.updraft.ir.Loop;
import dev.updraft.ir.NodeKind;
import dev.updraft.ir.Refusal;
import dev.updraft.ir.Refused;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.IincInsnNode;
import org.objectweb.asm.tree.VarInsnNode;

/** What may differ from one iteration of a loop to the next: locals, and new objects' fields. */
final class CarriedVariables {
  private record Variable(Expr current, Expr first, Function<FrameState, Expr> next) {}

  private final NestBuilder builder;
  private final NodeKind.ClassRef from;
  private final FrameState before;
  private final FrameState start;
  private final List<Variable> variables = new ArrayList<>();
  private final Map<Integer, String> references = new LinkedHashMap<>();
  private final Map<Integer, Expr> copies = new LinkedHashMap<>();

  CarriedVariables(NestBuilder builder, InlinedCall inlined, NaturalLoop loop, FrameState before) {
    this.builder = builder;
    this.before = before;
    this.from = inlined.owner();
    this.start = before.copy();
    before.fields.forEach((key, first) -> carry(key, first, end -> valueOf(end, key)));
    for (int slot : storedSlots(loop).stream().toArray()) {
      Expr first = before.locals[slot];
      if (first != null) {
        String name = inlined.flow().localName(slot, loop.header().first()).orElse("local" + slot);
        carryLocal(slot, name, first);
      }
    }
  }

  /** The frame as an iteration starts. */
  FrameState start() {
    return start;
  }

  BitSet variables() {
    BitSet currents = new BitSet();
    variables.forEach(variable -> variable.current().addVariablesTo(currents));
    return currents;
  }

  List<Loop.Carried> close(FrameState end) {
    references.forEach((slot, name) -> requireSame(name, start.local(slot), end.local(slot)));
    copies.forEach((slot, copy) -> builder.values.copied(copy, end.local(slot)));
    List<Loop.Carried> carried = new ArrayList<>();
    for (Variable variable : variables) {
      Expr current = variable.current();
      Expr next = variable.next().apply(end);
      if (current.kind() == Kind.REF) {
        requireSame("a field of a new object", current, next);
      } else {
        Expr result = builder.pool.named(builder.pool.variable(current.kind()), current.toString());
        carried.add(new Loop.Carried(current, variable.first(), next, result));
      }
    }
    return carried;
  }

  private void carryLocal(int slot, String name, Expr first) {
    if (first.kind() != Kind.REF) {
      Expr current = builder.pool.named(builder.pool.variable(first.kind()), name);
      start.locals[slot] = current;
      variables.add(new Variable(current, first, end -> end.local(slot)));
    } else if (isValue(first)) {
      carryValue(slot, name, first);
    } else if (!carryAggregate(slot, name, first)) {
      references.put(slot, name);
    }
  }

  /** A vector is carried as its lanes, and a slice as its bounds. */
  private boolean carryAggregate(int slot, String name, Expr reference) {
    Expr first = aggregate(reference).orElse(null);
    if (first == null) {
      return false;
    }
    List<Expr> currents = new ArrayList<>();
    for (Expr part : Aggregates.parts(first)) {
      int index = currents.size();
      Expr initial = asNumber(part);
      Expr current =
          part.kind() == Kind.REF
              ? part
              : builder.pool.named(builder.pool.variable(initial.kind()), name);
      currents.add(part.kind() == Kind.BOOL ? current.equalTo(current.like(0)).not() : current);
      variables.add(
          new Variable(
              current,
              initial,
              end ->
                  aggregate(end.local(slot))
                      .filter(next -> next.nodeKind().equals(first.nodeKind()))
                      .map(next -> asNumber(Aggregates.parts(next).get(index)))
                      .orElseThrow(
                          () -> new Refused(Refusal.CARRIED_VALUE, name + " changes its class"))));
    }
    start.locals[slot] = Aggregates.withParts(first, currents);
    return !currents.isEmpty();
  }

  private Optional<Expr> aggregate(Expr reference) {
    return Aggregates.of(reference, one -> Lanes.ofProgram(builder, from, one, before));
  }

  private static Expr asNumber(Expr part) {
    return part.kind() == Kind.BOOL
        ? part.choose(part.pool().integer(1), part.pool().integer(0))
        : part;
  }

  /** An object that cannot change, such as a complex number, is carried as its fields. */
  private boolean isValue(Expr object) {
    return builder.objects.isNew(object)
        && builder.world.instanceFields(builder.objects.classOf(object).orElseThrow()).stream()
            .allMatch(field -> field.isFinal() && field.kind() != Kind.REF);
  }

  private void carryValue(int slot, String name, Expr first) {
    NodeKind.ClassRef type = builder.objects.classOf(first).orElseThrow();
    Expr copy = builder.objects.allocate(type, start);
    start.locals[slot] = copy;
    builder.values.copied(copy, first);
    copies.put(slot, copy);
    for (NodeKind.Member field : builder.world.instanceFields(type)) {
      carry(
          new FrameState.FieldKey(copy, field),
          valueOf(before, new FrameState.FieldKey(first, field)),
          end -> {
            if (!builder.objects.classOf(end.local(slot)).equals(Optional.of(type))) {
              throw new Refused(Refusal.CARRIED_VALUE, name + " changes its class");
            }
            return builder.objects.read(end.local(slot), field, end);
          });
    }
  }

  private void carry(FrameState.FieldKey key, Expr first, Function<FrameState, Expr> next) {
    Expr current = first;
    if (first.kind() != Kind.REF) {
      current =
          builder.pool.named(
              builder.pool.variable(first.kind()),
              (key.field() == null ? key.object().toString() : key.field().name()));
    }
    start.fields.put(key, current);
    variables.add(new Variable(current, first, next));
  }

  private static Expr valueOf(FrameState frame, FrameState.FieldKey key) {
    return Objects.requireNonNull(frame.fields.get(key));
  }

  private static void requireSame(String name, Expr current, Expr next) {
    if (!current.equals(next)) {
      throw new Refused(
          Refusal.CARRIED_VALUE, name + " refers to another object or array after each iteration");
    }
  }

  /** The locals that a loop changes. */
  static BitSet storedSlots(NaturalLoop loop) {
    BitSet slots = new BitSet();
    for (Block block : loop.blocks()) {
      for (AbstractInsnNode instruction : block.instructions()) {
        int slot = storedSlot(instruction);
        if (slot >= 0) {
          slots.set(slot);
        }
      }
    }
    return slots;
  }

  /** The local that an instruction changes, or -1. */
  static int storedSlot(AbstractInsnNode instruction) {
    if (instruction instanceof VarInsnNode access && access.getOpcode() >= Opcodes.ISTORE) {
      return access.var;
    }
    return instruction instanceof IincInsnNode increment ? increment.var : -1;
  }
}
