package dev.updraft.it.fuzz;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.updraft.it.harness.Backend;
import dev.updraft.it.harness.Events;
import dev.updraft.it.harness.Jdk;
import dev.updraft.it.harness.JvmTest;
import dev.updraft.it.harness.ModernSource;
import dev.updraft.it.harness.Run;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Compares generated loops over vectors and segments with the JDK's own results. The properties
 * {@code updraft.fuzz.first} and {@code updraft.fuzz.count} select other seeds.
 */
class VectorFuzzIT extends JvmTest {
  private static final String PROGRAM =
      """
      import static jdk.incubator.vector.VectorOperators.*;
      import java.lang.foreign.*;
      import java.nio.ByteOrder;
      import java.util.*;
      import java.util.function.BiConsumer;
      import jdk.incubator.vector.*;

      public class Generated {
        static final int ROWS = 37;
        static final int BYTES = ROWS * %d;

        static final class Data {
          final Random random = new Random(1);
          final int repeats = 4;
          final int[] indices = random.ints(100, 0, 500).toArray();
          final MemorySegment offHeap = Arena.ofAuto().allocate(BYTES, 8);
      %s
        }

      %s
        static void run(String name, BiConsumer<Data, Data> loop) {
          Data out = new Data();
          try {
            loop.accept(new Data(), out);
          } catch (RuntimeException e) {
            System.out.println(e.getClass());
          }
          Object[] all = {
            out.bytes, out.shorts, out.ints, out.longs, out.floats, out.doubles,
            out.offHeap.toArray(ValueLayout.JAVA_BYTE)
          };
          System.out.println(name + " " + Arrays.deepHashCode(all));
        }

        public static void main(String[] arguments) {
      %s
        }
      }
      """;

  @ParameterizedTest
  @CsvSource({"THREADS, 0, 60", "OPENCL, 1000, 10"})
  void generatedLoopsGiveTheJdksResults(Backend backend, int usualFirst, int usualCount)
      throws IOException, InterruptedException {
    int first = Integer.getInteger("updraft.fuzz.first", usualFirst);
    int count = Integer.getInteger("updraft.fuzz.count", usualCount);
    ModernSource.compile(write("Generated.java", program(first, count)), folder);
    // Without the optimising compiler the JDK adds a vector's lanes in one fixed order.
    Run run =
        java("-cp", folder, "Generated")
            .on(Jdk.NEWEST)
            .flags(
                ModernSource.VECTOR_MODULE, "-XX:TieredStopAtLevel=1", "-Dupdraft.gpu-kernels=true")
            .offloading(backend, "offload:\n  - method: Generated#seed*\n")
            .runLikePlain();
    assertEquals(0, run.log().where("reason", "internal-error").count(), run::toString);
    // The others divide by zero.
    int launches = run.log().of("launch").where("backend", backend.word()).count();
    Events refused = run.log().of("refuse");
    // An inner loop has no gate of its own, since it leaves a vector behind.
    assertEquals(refused.where("reason", "no-gate").count(), refused.count(), refused::toString);
    List<String> why = run.log().of("fallback").values("detail");
    assertTrue(launches >= 0.8 * count, launches + " launches: " + why);
  }

  private static String program(int first, int count) {
    StringBuilder methods = new StringBuilder();
    StringBuilder calls = new StringBuilder();
    for (int seed = first; seed < first + count; seed++) {
      methods.append(new VectorLoops(seed).method("seed" + seed));
      calls.append("run(\"seed%d\", Generated::seed%1$d);\n".formatted(seed));
    }
    return PROGRAM.formatted(VectorLoops.ROW_BYTES, fields(), methods, calls);
  }

  /** For each type an array, a segment with the same values, and a vector of each size. */
  private static String fields() {
    String template =
        """
        final $type[] $types = new $type[BYTES];
        { for (int i = 0; i < BYTES; i++) $types[i] = i % 11 == 0 ? 0 : ($type) VALUE; }
        final MemorySegment $typesOffHeap = Arena.ofAuto().allocateFrom(ValueLayout.JAVA_$TYPE, $types);
        final $TypeVector $types128 = $TypeVector.fromArray($TypeVector.SPECIES_128, $types, 1);
        final $TypeVector $types256 = $TypeVector.fromArray($TypeVector.SPECIES_256, $types, 2);
        final $TypeVector $types512 = $TypeVector.fromArray($TypeVector.SPECIES_512, $types, 3);
        """;
    StringBuilder fields = new StringBuilder();
    for (String type : VectorLoops.TYPES) {
      boolean isFloating = type.equals("Float") || type.equals("Double");
      fields.append(
          template
              .replace("VALUE", isFloating ? "(random.nextGaussian() * 300)" : "random.nextLong()")
              .replace("$type", type.toLowerCase(Locale.ROOT))
              .replace("$TYPE", type.toUpperCase(Locale.ROOT))
              .replace("$Type", type));
    }
    return fields.toString();
  }
}
