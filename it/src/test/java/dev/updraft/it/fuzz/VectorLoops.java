package dev.updraft.it.fuzz;

import java.util.List;
import java.util.Locale;
import java.util.Random;

/**
 * Generates one method from a seed: a loop over rows that loads vectors from arrays and segments,
 * computes with them, and stores vectors and reductions.
 */
final class VectorLoops {
  /** The bytes of each row, of which a row of the longest vectors uses four times 64 and a few. */
  static final int ROW_BYTES = 320;

  static final List<String> TYPES = List.of("Byte", "Short", "Int", "Long", "Float", "Double");

  private static final List<Integer> BYTES = List.of(1, 2, 4, 8, 4, 8);

  private final Random random;
  private final int bits;
  private final int type;

  VectorLoops(long seed) {
    random = new Random(seed * 0x9E3779B97F4A7C15L);
    type = random.nextInt(TYPES.size());
    // Long vectors of bytes make the same code as short ones, and take long to compile.
    bits = 128 << random.nextInt(type < 2 ? 2 : 3);
  }

  /** A static method with the parameters {@code Data in, Data out}. */
  String method(String name) {
    String accumulator = vector(type, 1, "0");
    String step = "acc = " + accumulate() + ";";
    return """
      static void %s(Data in, Data out) {
        for (int r = 0; r < ROWS; r++) {
          %sVector acc = %s;
          for (int j = 0; j < in.repeats; j++) {
            %s
          }
          %s
        }
      }
    """
        .formatted(name, TYPES.get(type), accumulator, step, store());
  }

  private String accumulate() {
    String term = vector(type, 2, "j");
    return switch (random.nextInt(4)) {
      case 0 -> "acc.add(" + term + ", " + mask(type, "j") + ")";
      case 1 ->
          isFloating(type) ? term + ".fma(" + load(type, "j") + ", acc)" : "acc.sub(" + term + ")";
      case 2 -> "(r + j) % 3 == 0 ? acc : acc.max(" + term + ")";
      default -> "acc.add(" + term + ")";
    };
  }

  private String store() {
    String masked = random.nextInt(3) == 0 ? ", " + mask(type, "1") : "";
    String at = "r * " + ROW_BYTES / BYTES.get(type);
    String value = "(" + clean(type, "acc") + ")";
    return switch (random.nextInt(5)) {
      case 0 -> value + ".intoArray(out." + field(type) + ", " + at + masked + ");";
      case 1 ->
          value
              + ".intoMemorySegment(out.offHeap, "
              + offset(type, "0")
              + ", "
              + order()
              + masked
              + ");";
      case 2 ->
          "out.longs[r] = "
              + mask(type, "2")
              + pick(".toLong()", ".trueCount()", ".firstTrue()", ".lastTrue()")
              + " + (long) acc.lane(r & 1);";
      default -> {
        String operator =
            isFloating(type)
                ? pick("ADD", "MUL", "MIN", "MAX")
                : pick("ADD", "MUL", "MIN", "MAX", "AND", "OR", "XOR", "FIRST_NONZERO");
        yield "out." + field(type) + "[r] = acc.reduceLanes(" + operator + masked + ");";
      }
    };
  }

  /** The bits of a NaN are not specified, so none may reach memory that is compared as bytes. */
  private String clean(int of, String vector) {
    return isFloating(of) ? vector + ".blend(7, " + vector + ".test(IS_NAN))" : vector;
  }

  private String vector(int of, int depth, String step) {
    if (depth == 0) {
      return random.nextInt(6) == 0 ? constant(of) : load(of, step);
    }
    String first = vector(of, depth - 1, step);
    String masked = random.nextInt(4) == 0 ? ", " + mask(of, step) : "";
    return switch (random.nextInt(8)) {
      case 0 -> first + ".lanewise(" + unary(of) + masked + ")";
      case 1 -> first + ".blend(" + vector(of, depth - 1, step) + ", " + mask(of, step) + ")";
      case 2 -> converted(of, step);
      case 3 ->
          first
              + pick(
                  ".addIndex(1)",
                  ".slice(1)",
                  ".slice(1, " + load(of, step) + ")",
                  ".withLane(1, " + scalar(of) + ")");
      case 4 -> first + ".lanewise(" + binary(of) + ", " + pick(scalar(of), "3L") + masked + ")";
      default ->
          first + ".lanewise(" + binary(of) + ", " + vector(of, depth - 1, step) + masked + ")";
    };
  }

  private String converted(int to, String step) {
    int from = (to + 1 + random.nextInt(TYPES.size() - 1)) % TYPES.size();
    int narrower = Math.min(BYTES.get(from), BYTES.get(to));
    int part = random.nextInt(Math.max(BYTES.get(from), BYTES.get(to)) / narrower);
    part = BYTES.get(to) > BYTES.get(from) ? part : -part;
    String letters = TYPES.get(from).charAt(0) + "2" + TYPES.get(to).charAt(0);
    boolean widens = to < 4 && from < to;
    String call =
        switch (random.nextInt(isFloating(to) ? 2 : 3)) {
          case 0 -> "castShape(" + species(to) + ", " + part + ")";
          case 1 ->
              "convert("
                  + (widens && random.nextBoolean() ? "ZERO_EXTEND_" : "")
                  + letters
                  + ", "
                  + part
                  + ")";
          default -> "reinterpretAs" + TYPES.get(to) + "s()";
        };
    return "((" + TYPES.get(to) + "Vector) " + load(from, step) + "." + call + ")";
  }

  private String load(int of, String step) {
    String masked =
        random.nextInt(6) == 0 ? ", " + species(of) + ".indexInRange(" + step + ", r % 7)" : "";
    String start = TYPES.get(of) + "Vector.from";
    String index =
        "r * " + ROW_BYTES / BYTES.get(of) + " + " + step + " * " + species(of) + ".length()";
    // Any bytes make an integer, whereas floating-point data must hold no NaN with a payload.
    String source = isFloating(of) ? field(of) : pick("bytes", "ints", "longs");
    return switch (random.nextInt(5)) {
      case 0 ->
          start + "Array(" + species(of) + ", in." + field(of) + ", r, in.indices, " + step + ")";
      case 1 ->
          start
              + "MemorySegment("
              + species(of)
              + ", "
              + pick("in." + source + "OffHeap", "MemorySegment.ofArray(in." + source + ")")
              + ", "
              + (isFloating(of)
                  ? "(" + index + ") * " + BYTES.get(of) + ", ByteOrder.nativeOrder()"
                  : offset(of, step) + ", " + order())
              + masked
              + ")";
      default ->
          start
              + "Array("
              + species(of)
              + ", in."
              + field(of)
              + ", "
              + index
              + " + "
              + random.nextInt(3)
              + masked
              + ")";
    };
  }

  private String offset(int of, String step) {
    return "r * "
        + ROW_BYTES
        + pick("", "L")
        + " + "
        + step
        + " * "
        + species(of)
        + ".vectorByteSize() + "
        + pick("0", "8", "3");
  }

  private String mask(int of, String step) {
    String compared =
        load(of, step)
            + ".compare("
            + (isFloating(of) ? pick("LT", "GE", "NE") : pick("LT", "LE", "GT", "ULT", "UGE"))
            + ", "
            + pick(scalar(of), load(of, step))
            + ")";
    return switch (random.nextInt(5)) {
      case 0 -> "VectorMask.fromLong(" + species(of) + ", r * 0x9E3779B97L)";
      case 1 ->
          compared
              + pick(".and(", ".or(", ".xor(", ".andNot(")
              + load(of, step)
              + ".test(IS_NEGATIVE))";
      case 2 -> compared + ".not()";
      default -> compared;
    };
  }

  private String constant(int of) {
    String name = TYPES.get(of) + "Vector";
    return pick(
        name + ".zero(" + species(of) + ")",
        name + ".broadcast(" + species(of) + ", " + scalar(of) + ")",
        "in." + field(of) + bits);
  }

  private String unary(int of) {
    return isFloating(of)
        ? pick("NEG", "ABS", "SQRT")
        : pick(
            "NEG",
            "ABS",
            "NOT",
            "ZOMO",
            "BIT_COUNT",
            "LEADING_ZEROS_COUNT",
            "TRAILING_ZEROS_COUNT",
            "REVERSE_BYTES");
  }

  private String binary(int of) {
    return isFloating(of)
        ? pick("ADD", "SUB", "MUL", "DIV", "MIN", "MAX")
        : pick(
            "ADD",
            "SUB",
            "MUL",
            "MIN",
            "MAX",
            "AND",
            "OR",
            "XOR",
            "AND_NOT",
            "LSHL",
            "ASHR",
            "LSHR",
            "ROL",
            "ROR",
            "UMIN",
            "UMAX",
            "FIRST_NONZERO",
            "DIV");
  }

  private String scalar(int of) {
    return "(" + TYPES.get(of).toLowerCase(Locale.ROOT) + ") " + pick("r", "-5", "(r * 37 + 1)");
  }

  private String species(int of) {
    return TYPES.get(of) + "Vector.SPECIES_" + bits;
  }

  private String order() {
    return pick("ByteOrder.LITTLE_ENDIAN", "ByteOrder.BIG_ENDIAN");
  }

  static String field(int of) {
    return TYPES.get(of).toLowerCase(Locale.ROOT) + "s";
  }

  private static boolean isFloating(int of) {
    return of >= 4;
  }

  private String pick(String... choices) {
    return choices[random.nextInt(choices.length)];
  }
}
