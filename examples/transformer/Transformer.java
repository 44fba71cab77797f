import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteOrder;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import jdk.incubator.vector.ByteVector;
import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.VectorOperators;
import jdk.incubator.vector.VectorSpecies;

/**
 * A decoder with random weights, written as fast Java is: quantised matrices lie off the heap, and
 * their products use the Vector API on all cores. The arguments are the width, the layers and the
 * tokens to generate.
 */
public final class Transformer {
  private static final VectorSpecies<Float> FLOATS = FloatVector.SPECIES_256;
  private static final int HEAD = 64;
  private static final int VOCABULARY = 4096;

  /** Rows of blocks. A block is a half float, which scales the 32 signed bytes after it. */
  private record Matrix(MemorySegment blocks, int rows, int columns) {
    static final int BLOCK = 32;
    static final int BLOCK_BYTES = 2 + BLOCK;

    static Matrix random(int rows, int columns, SplittableRandom random) {
      long bytes = (long) rows * columns / BLOCK * BLOCK_BYTES;
      MemorySegment blocks = Arena.ofAuto().allocate(bytes, 2);
      short scale = Float.floatToFloat16((float) (0.02 / Math.sqrt(columns)));
      for (long at = 0; at < bytes; at += BLOCK_BYTES) {
        blocks.set(ValueLayout.JAVA_SHORT, at, scale);
        for (int i = 0; i < BLOCK; i += Long.BYTES) {
          blocks.set(ValueLayout.JAVA_LONG_UNALIGNED, at + 2 + i, random.nextLong());
        }
      }
      return new Matrix(blocks, rows, columns);
    }

    void times(float[] x, float[] out) {
      IntStream.range(0, rows).parallel().forEach(row -> out[row] = dot(row, x));
    }

    private float dot(int row, float[] x) {
      FloatVector sum = FloatVector.zero(FLOATS);
      for (int block = 0; block < columns / BLOCK; block++) {
        long at = ((long) row * (columns / BLOCK) + block) * BLOCK_BYTES;
        float scale = Float.float16ToFloat(blocks.get(ValueLayout.JAVA_SHORT, at));
        ByteVector quants =
            ByteVector.fromMemorySegment(
                ByteVector.SPECIES_256, blocks, at + 2, ByteOrder.LITTLE_ENDIAN);
        FloatVector part = FloatVector.zero(FLOATS);
        for (int i = 0; i < BLOCK / FLOATS.length(); i++) {
          FloatVector inputs = FloatVector.fromArray(FLOATS, x, block * BLOCK + i * FLOATS.length());
          part = inputs.fma(quants.castShape(FLOATS, i), part);
        }
        sum = part.fma(FloatVector.broadcast(FLOATS, scale), sum);
      }
      return sum.reduceLanes(VectorOperators.ADD);
    }
  }

  /** The first matrix gives a token's query, key and value, one after the other. */
  private record Layer(Matrix attention, Matrix projection, Matrix up, Matrix down) {}

  private record Weights(float[] embeddings, Layer[] layers, Matrix classifier) {}

  private final int width;
  private final Weights weights;
  private final float[][] history;
  private final float[] x;
  private final float[] normal;
  private final float[] change;
  private final float[] hidden;
  private final float[] logits = new float[VOCABULARY];

  private Transformer(int width, int depth, int length) {
    SplittableRandom random = new SplittableRandom(1);
    Layer[] layers = new Layer[depth];
    for (int i = 0; i < depth; i++) {
      layers[i] =
          new Layer(
              Matrix.random(3 * width, width, random),
              Matrix.random(width, width, random),
              Matrix.random(4 * width, width, random),
              Matrix.random(width, 4 * width, random));
    }
    float[] embeddings = new float[VOCABULARY * width];
    for (int i = 0; i < embeddings.length; i++) {
      embeddings[i] = (float) random.nextGaussian();
    }
    this.width = width;
    weights = new Weights(embeddings, layers, Matrix.random(VOCABULARY, width, random));
    history = new float[depth][length * 3 * width];
    x = new float[width];
    normal = new float[width];
    change = new float[width];
    hidden = new float[4 * width];
  }

  /** Returns the likeliest token after one at a position. */
  private int forward(int token, int position) {
    System.arraycopy(weights.embeddings, token * width, x, 0, width);
    for (int l = 0; l < history.length; l++) {
      Layer layer = weights.layers[l];
      normalise();
      layer.attention.times(normal, hidden);
      System.arraycopy(hidden, 0, history[l], position * 3 * width, 3 * width);
      float[] seen = history[l];
      IntStream.range(0, width / HEAD).parallel().forEach(head -> attend(seen, head, position));
      addProduct(layer.projection, normal);
      normalise();
      layer.up.times(normal, hidden);
      for (int i = 0; i < hidden.length; i++) {
        hidden[i] = (float) (hidden[i] / (1 + Math.exp(-hidden[i])));
      }
      addProduct(layer.down, hidden);
    }
    normalise();
    weights.classifier.times(normal, logits);
    int best = 0;
    for (int i = 1; i < logits.length; i++) {
      best = logits[i] > logits[best] ? i : best;
    }
    return best;
  }

  private void normalise() {
    float squares = 0;
    for (int i = 0; i < width; i++) {
      squares += x[i] * x[i];
    }
    float factor = (float) (1 / Math.sqrt(squares / width + 1e-5f));
    for (int i = 0; i < width; i++) {
      normal[i] = factor * x[i];
    }
  }

  /** Leaves in {@code normal} the mean of one head's values, weighted by how their keys match. */
  private void attend(float[] seen, int head, int position) {
    int query = position * 3 * width + head * HEAD;
    float[] mean = new float[HEAD];
    float total = 0;
    for (int earlier = 0; earlier <= position; earlier++) {
      int key = (earlier * 3 + 1) * width + head * HEAD;
      float score = 0;
      for (int i = 0; i < HEAD; i++) {
        score += seen[query + i] * seen[key + i];
      }
      float weight = (float) Math.exp(score / 8);
      total += weight;
      for (int i = 0; i < HEAD; i++) {
        mean[i] += weight * seen[key + width + i];
      }
    }
    for (int i = 0; i < HEAD; i++) {
      normal[head * HEAD + i] = mean[i] / total;
    }
  }

  private void addProduct(Matrix matrix, float[] input) {
    matrix.times(input, change);
    for (int i = 0; i < width; i++) {
      x[i] += change[i];
    }
  }

  public static void main(String[] arguments) {
    int width = arguments.length > 0 ? Integer.parseInt(arguments[0]) : 4096;
    int depth = arguments.length > 1 ? Integer.parseInt(arguments[1]) : 8;
    int length = arguments.length > 2 ? Integer.parseInt(arguments[2]) : 256;
    Transformer model = new Transformer(width, depth, length);
    int token = 1;
    int hash = 0;
    long start = System.nanoTime();
    for (int position = 0; position < length; position++) {
      token = model.forward(token, position);
      hash = 31 * hash + token;
    }
    double seconds = (System.nanoTime() - start) / 1e9;
    System.err.printf(Locale.ROOT, "%.1f tokens a second%n", length / seconds);
    System.out.printf("checksum %08x%n", hash);
  }
}
