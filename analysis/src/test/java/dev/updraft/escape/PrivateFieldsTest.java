package dev.updraft.escape;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.nio.FloatBuffer;
import java.util.Arrays;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.MethodNode;

class PrivateFieldsTest {
  static final class Model {
    private static float[] table = new float[9];
    private float[] current = new float[9];
    private float[] next;
    private final float[][] grid = new float[3][3];
    private final float[] unused = new float[9];
    private final float[] returned = new float[9];
    private final float[] wrapped = new float[9];
    private final float[][] rowReturned = new float[3][3];
    private final float[] given;
    private final float[] shared;
    float[] visible = new float[9];

    Model(float[] outside) {
      next = Arrays.copyOf(outside, 9);
      given = outside;
      shared = new float[9];
      visible = shared;
    }

    void step() {
      add(1.0, current, next);
      float[] swap = current;
      current = next;
      next = swap;
      grid[0][0] = table[0] + returned[0] + wrapped[0] + rowReturned[0][0];
      Arrays.fill(grid[1], given[0] + shared[0] + visible[0]);
    }

    float[] get(int which) {
      view(wrapped);
      return which == 0 ? returned : which == 1 ? rowReturned[1] : current.clone();
    }

    private static void add(double scale, float[] from, float[] to) {
      to[0] += (float) scale * from[0];
    }

    private static FloatBuffer view(float[] array) {
      return FloatBuffer.wrap(array);
    }
  }

  @Test
  void onlyArraysThatAreMadeInTheClassAndStayThereCount() throws IOException {
    ClassNode type = new ClassNode();
    new ClassReader(Model.class.getName()).accept(type, 0);
    MethodNode step =
        type.methods.stream().filter(method -> method.name.equals("step")).findAny().orElseThrow();
    assertEquals(Set.of("current", "grid", "next", "table"), new PrivateFields(type).usedBy(step));
  }
}
