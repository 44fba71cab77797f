package dev.updraft.lift;

import dev.updraft.ir.Element;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Refusal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The methods that give a vector another type of lane or another shape. */
final class VectorConversions {
  private static final Pattern CONVERSION =
      Pattern.compile("(REINTERPRET_|ZERO_EXTEND_)?([BSILFD])2([BSILFD])");

  private final IntrinsicCall call;
  private final Lanes own;

  VectorConversions(IntrinsicCall call, Lanes own) {
    this.call = call;
    this.own = own;
  }

  Lanes result() {
    Species species = own.species();
    int bytes = own.element().bytes();
    return switch (call.name()) {
      case "reinterpretAsBytes" -> reinterpret(species.withLanes(Element.BYTE), 0);
      case "reinterpretAsShorts" -> reinterpret(species.withLanes(Element.SHORT), 0);
      case "reinterpretAsInts" -> reinterpret(species.withLanes(Element.INT), 0);
      case "reinterpretAsLongs" -> reinterpret(species.withLanes(Element.LONG), 0);
      case "reinterpretAsFloats" -> reinterpret(species.withLanes(Element.FLOAT), 0);
      case "reinterpretAsDoubles" -> reinterpret(species.withLanes(Element.DOUBLE), 0);
      case "reinterpretShape" -> reinterpret(species(1), part(2));
      case "viewAsIntegralLanes" ->
          bytes < Integer.BYTES ? own : view(bytes == Long.BYTES ? Element.LONG : Element.INT);
      case "viewAsFloatingLanes" -> view(bytes == Long.BYTES ? Element.DOUBLE : Element.FLOAT);
      case "castShape" -> {
        Species target = species(1);
        yield convert(target, part(2), value -> LaneOperators.cast(value, target.element()));
      }
      case "convert", "convertShape" -> convert();
      default -> throw call.unsupported();
    };
  }

  private Species species(int argument) {
    return Lanes.of(call, call.argument(argument)).species();
  }

  private long part(int argument) {
    return call.valueOf(call.argument(argument));
  }

  private Lanes view(Element element) {
    if (element.bytes() != own.element().bytes()) {
      throw call.unsupported();
    }
    return reinterpret(own.species().withLanes(element), 0);
  }

  private Lanes convert() {
    String name = call.constantName(call.argument(1), call.find(Lanes.PACKAGE + "VectorOperators"));
    Matcher conversion = CONVERSION.matcher(name);
    if (!conversion.matches()) {
      throw call.unsupported();
    }
    Element from = element(conversion.group(2));
    Element to = element(conversion.group(3));
    boolean keepsShape = call.name().equals("convert");
    Species target = keepsShape ? own.species().withLanes(to) : species(2);
    if (from != own.element() || to != target.element()) {
      throw call.builder().refuse(Refusal.EXCEPTION, name + " does not fit its vectors");
    }
    UnaryOperator<Expr> lane =
        conversion.group(1) == null
            ? value -> LaneOperators.cast(value, to)
            : name.startsWith("ZERO")
                ? value -> Bits.unsigned(value, from, to.kind())
                : value -> Bits.join(List.of(value), from, to, false);
    return convert(target, part(keepsShape ? 2 : 3), lane);
  }

  private static Element element(String letter) {
    return Element.ofDescriptor(letter.equals("L") ? 'J' : letter.charAt(0));
  }

  private Lanes convert(Species target, long part, UnaryOperator<Expr> conversion) {
    List<Expr> values = own.values().stream().map(conversion).toList();
    return new Lanes(target, resize(values, target.lanes(), part));
  }

  /** The lanes keep their bytes, which the Vector API always orders from the lowest up. */
  private Lanes reinterpret(Species target, long part) {
    Element from = own.element();
    Element to = target.element();
    Element piece = from.bytes() <= to.bytes() ? from : to;
    List<Expr> cut = new ArrayList<>();
    own.values().forEach(value -> cut.addAll(Bits.split(value, from, piece, false)));
    int perLane = to.bytes() / piece.bytes();
    List<Expr> pieces = resize(cut, target.lanes() * perLane, part);
    return Lanes.generate(
        target,
        lane -> Bits.join(pieces.subList(lane * perLane, (lane + 1) * perLane), piece, to, false));
  }

  /**
   * Of too many values a part is selected. Too few are put into a block among zeros, whose number
   * is given as a negative part.
   */
  private List<Expr> resize(List<Expr> values, int length, long part) {
    int size = values.size();
    boolean fits =
        size >= length ? part >= 0 && part < size / length : part <= 0 && -part < length / size;
    if (!fits) {
      throw call.builder().refuse(Refusal.EXCEPTION, call.name() + " has no part " + part);
    }
    if (size >= length) {
      return values.subList((int) part * length, (int) (part + 1) * length);
    }
    List<Expr> padded = new ArrayList<>(Collections.nCopies(length, values.get(0).like(0)));
    for (int i = 0; i < size; i++) {
      padded.set((int) -part * size + i, values.get(i));
    }
    return padded;
  }
}
