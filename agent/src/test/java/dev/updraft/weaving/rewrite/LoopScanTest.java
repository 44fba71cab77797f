package dev.updraft.weaving.rewrite;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.tree.ClassNode;

/** Which methods a pattern for whole packages marks. */
class LoopScanTest {
  static final class Samples {
    int position;

    static void scales(double[] values, List<Double> factors) {
      for (int i = 0; i < values.length; i++) {
        values[i] *= factors.get(i);
      }
    }

    void addsRows(int[][] rows, int[] total) {
      for (int[] row : rows) {
        position++;
        for (int i = 0; i < row.length; i++) {
          total[i] += row[i];
        }
      }
    }

    void scans(String text, char[] token) {
      for (int i = 0; i < token.length; i++) {
        token[i] = text.charAt(position++);
      }
    }

    static double multipliesOnce(double[] values) {
      double product = values[0] * values[1];
      int found = 0;
      while (values[found] != product) {
        found++;
      }
      return found;
    }
  }

  @Test
  void loopsOnNumbersAreNumericAndThoseOfParsersAreNot() throws IOException {
    ClassNode type = new ClassNode();
    new ClassReader(Samples.class.getName()).accept(type, 0);

    assertEquals(
        List.of("scales", "addsRows"),
        type.methods.stream().filter(LoopScan::hasNumericLoop).map(method -> method.name).toList());
    assertEquals(4, type.methods.stream().filter(LoopScan::hasLoop).count());
  }
}
