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
import java.util.HashMap;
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
  private final CarriedReferences references;
  private final Map<NodeKind.Member, Integer> sameFields = new HashMap<>();

  /** It is made before the loop, to whose statements it may add. */
  CarriedVariables(
      NestBuilder builder, InlinedCall inlined, NaturalLoop loop, Expr counter, FrameState before) {
    this.builder = builder;
    this.before = before;
    this.from = inlined.owner();
    this.start = before.copy();
    this.references =
        new CarriedReferences(builder, new Unrolling.Key(inlined.calls(), loop), counter, before);
    before.fields.forEach(this::carryField);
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
    references.firstValues.keySet().forEach(variable -> variable.addVariablesTo(currents));
    return currents;
  }

  List<Loop.Carried> close(FrameState end) {
    Map<Expr, Expr> ofReferences = references.close(end);
    List<Loop.Carried> carried = new ArrayList<>();
    for (Variable variable : variables) {
      Expr current = variable.current();
      Expr next = variable.next().apply(end);
      if (current.kind() != Kind.REF) {
        carried.add(carried(current, variable.first(), next));
      } else if (!current.equals(next)) {
        throw new Refused(Refusal.CARRIED_VALUE, "a slice or a view is of other memory each time");
      }
    }
    references.firstValues.forEach(
        (current, first) ->
            carried.add(carried(current, first, ofReferences.getOrDefault(current, current))));
    return carried;
  }

  private Loop.Carried carried(Expr current, Expr first, Expr next) {
    Expr result = builder.pool.named(builder.pool.variable(current.kind()), current.toString());
    return new Loop.Carried(current, first, next, result);
  }

  private void carryLocal(int slot, String name, Expr first) {
    if (first.kind() != Kind.REF) {
      Expr current = builder.pool.named(builder.pool.variable(first.kind()), name);
      start.locals[slot] = current;
      builder.lengths.noteFirst(current, first);
      variables.add(new Variable(current, first, end -> end.local(slot)));
    } else if (!carryAggregate(slot, name, first)) {
      start.locals[slot] = references.track(slot, name, first, start, end -> end.local(slot));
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

  private void carryField(FrameState.FieldKey key, Expr first) {
    NodeKind.Member field = key.field();
    if (builder.values.isCopy(key.object())) {
      return;
    }
    Function<FrameState, Expr> next = end -> valueOf(end, key);
    if (field != null && first.kind() == Kind.REF) {
      // The objects differ from one attempt to the next, but come in the same order.
      Object variable = List.of(field, sameFields.merge(field, 1, Integer::sum));
      start.fields.put(key, references.track(variable, field.name(), first, start, next));
      return;
    }
    String name = field == null ? key.object().toString() : field.name();
    Expr current = builder.pool.named(builder.pool.variable(first.kind()), name);
    start.fields.put(key, current);
    variables.add(new Variable(current, first, next));
  }

  private static Expr valueOf(FrameState frame, FrameState.FieldKey key) {
    return Objects.requireNonNull(frame.fields.get(key));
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
