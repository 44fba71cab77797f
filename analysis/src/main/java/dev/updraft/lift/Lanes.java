package dev.updraft.lift;

import dev.updraft.ir.Element;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Exprs;
import dev.updraft.ir.Kind;
import dev.updraft.ir.NodeKind;
import dev.updraft.ir.Refusal;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.MethodInsnNode;

/**
 * A vector or a mask of the Vector API, as one expression for each lane. A byte or a short is an
 * int with its sign extended, and a mask's lanes are truth values.
 */
record Lanes(Species species, List<Expr> values) {
  static final String PACKAGE = "jdk/incubator/vector/";

  private static final String TYPES =
      "jdk\\.incubator\\.vector\\.(Byte|Short|Int|Long|Float|Double)";
  private static final Pattern SPECIES = Pattern.compile(TYPES + "Vector\\$\\w+Species");
  private static final Pattern VECTOR = Pattern.compile(TYPES + "(\\d+|Max)Vector(\\$\\w+Mask)?");

  static Lanes generate(Species species, IntFunction<Expr> lane) {
    List<Expr> values = new ArrayList<>();
    for (int i = 0; i < species.lanes(); i++) {
      values.add(lane.apply(i));
    }
    return new Lanes(species, values);
  }

  /** The vector or the mask that a reference stands for. */
  static Lanes of(IntrinsicCall call, Expr reference) {
    Expr aggregate =
        Aggregates.of(reference, one -> ofProgram(call, one))
            .orElseThrow(
                () ->
                    call.builder()
                        .refuse(Refusal.OBJECTS, "the species of " + reference + " varies"));
    if (aggregate.nodeKind() instanceof NodeKind.Aggregate node
        && node.shape() instanceof Species species) {
      return new Lanes(species, Aggregates.parts(aggregate));
    }
    throw call.unsupported();
  }

  /** As the other, for a reference that no call gets, and that may be anything. */
  static Optional<Expr> ofProgram(
      NestBuilder builder, NodeKind.ClassRef from, Expr reference, FrameState frame) {
    if (!reference.isKnownAtEntry()
        || builder.world.sample().isEmpty()
        || builder.holds(builder.objects.isNull(reference), true)) {
      return Optional.empty();
    }
    MethodInsnNode nominal =
        new MethodInsnNode(Opcodes.INVOKESTATIC, PACKAGE + "Vector", "species", "()V");
    return ofProgram(new IntrinsicCall(builder, from, nominal, List.of(), frame), reference);
  }

  /** A vector, a mask or a species that exists at entry. Empty for any other object. */
  private static Optional<Expr> ofProgram(IntrinsicCall call, Expr reference) {
    String type = call.classOf(reference).name();
    Matcher species = SPECIES.matcher(type);
    if (species.matches()) {
      Expr shape = call.field(reference, "vectorShape");
      boolean largest = call.constantName(shape, call.classOf(shape)).equals("S_Max_BIT");
      int lanes = (int) call.valueOf(call.field(reference, "laneCount"));
      Species own = new Species(element(species), lanes, largest);
      return Optional.of(new Lanes(own, List.of()).toReference(call));
    }
    Matcher vector = VECTOR.matcher(type);
    if (!vector.matches()) {
      return Optional.empty();
    }
    Exprs pool = call.pool();
    Expr payload = call.field(reference, "payload");
    int lanes = (int) call.valueOf(pool.length(payload));
    Species own = new Species(element(vector), lanes, vector.group(2).equals("Max"));
    IntFunction<Expr> lane =
        vector.group(3) == null
            ? i -> pool.item(own.element().kind(), payload, pool.integer(i))
            : i -> pool.item(Kind.INT, payload, pool.integer(i)).equalTo(pool.integer(0)).not();
    return Optional.of(generate(own, lane).toReference(call));
  }

  private static Element element(Matcher type) {
    return Element.valueOf(type.group(1).toUpperCase(Locale.ROOT));
  }

  Expr get(int lane) {
    return values.get(lane);
  }

  Element element() {
    return species.element();
  }

  int length() {
    return species.lanes();
  }

  /** Lanes of the same species. */
  Lanes like(IntFunction<Expr> lane) {
    return generate(species, lane);
  }

  /** Refuses unless they have a species, as the JDK throws. */
  Lanes require(IntrinsicCall call, Species wanted) {
    if (!species.equals(wanted)) {
      throw call.builder().refuse(Refusal.EXCEPTION, call.name() + " gets two species");
    }
    return this;
  }

  /** Without any values it stands for its species. */
  Expr toReference(IntrinsicCall call) {
    String name = element().name();
    String type =
        values.isEmpty()
            ? "VectorSpecies"
            : get(0).kind() == Kind.BOOL
                ? "VectorMask"
                : name.charAt(0) + name.substring(1).toLowerCase(Locale.ROOT) + "Vector";
    return Aggregates.make(call.builder(), call.find(PACKAGE + type), species, values);
  }
}
