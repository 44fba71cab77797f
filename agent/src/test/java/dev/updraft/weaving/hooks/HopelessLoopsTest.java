package dev.updraft.weaving.hooks;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.JumpInsnNode;

class HopelessLoopsTest {
  static final class Samples {
    int position;

    static int rejects(Random random) {
      int bits;
      do {
        bits = random.nextInt();
      } while (bits < 0);
      return bits;
    }

    static void refills(int[] state) {
      for (int i = 0; i < 624; i++) {
        state[i] ^= state[i] >>> 1;
      }
    }

    static double sums(double[] values) {
      double sum = 0;
      for (double value : values) {
        sum += value;
      }
      return sum;
    }

    static double sumsMuch(double[] values) {
      double sum = 0;
      for (double value : values) {
        sum += Math.exp(value);
      }
      return sum;
    }

    static void nests(float[][] rows) {
      for (int i = 0; i < 100; i++) {
        for (int j = 0; j < 100; j++) {
          rows[i][j] = j;
        }
      }
    }

    void countsInAField(int[] values) {
      while (position < values.length) {
        values[position++] = 1;
      }
    }

    static void iterates(List<int[]> cells) {
      for (int[] cell : cells) {
        cell[0] = 1;
      }
    }
  }

  @Test
  void generatorsAndPlainSumsAreLeftAlone() throws IOException {
    assertEquals(List.of("sumsMuch", "nests", "countsInAField", "iterates"), promising(false));
  }

  @Test
  void aPlainSumMayPayWhereItMayBeReordered() throws IOException {
    assertEquals("sums", promising(true).get(0));
  }

  private static List<String> promising(boolean mayReorder) throws IOException {
    ClassNode type = new ClassNode();
    new ClassReader(Samples.class.getName()).accept(type, 0);
    return type.methods.stream()
        .filter(method -> mayPay(method.instructions, mayReorder))
        .map(method -> method.name)
        .toList();
  }

  private static boolean mayPay(InsnList code, boolean mayReorder) {
    return Stream.of(code.toArray())
        .anyMatch(
            instruction ->
                instruction instanceof JumpInsnNode jump
                    && code.indexOf(jump.label) < code.indexOf(jump)
                    && !HopelessLoops.isOne(code, jump, mayReorder));
  }
}
