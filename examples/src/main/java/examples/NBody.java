package examples;

/** Bodies in a plane attract each other. The loops read their arrays from fields. */
public final class NBody {
  private static final float SOFTENING = 0.001f;

  private final float[] mass;
  private final float[] x;
  private final float[] y;
  private final float[] vx;
  private final float[] vy;

  private NBody(int n) {
    mass = Runs.floats(n, 1);
    x = Runs.floats(n, 2);
    y = Runs.floats(n, 3);
    vx = new float[n];
    vy = new float[n];
  }

  void step(float dt) {
    for (int i = 0; i < mass.length; i++) {
      float ax = 0;
      float ay = 0;
      for (int j = 0; j < mass.length; j++) {
        float dx = x[j] - x[i];
        float dy = y[j] - y[i];
        float squared = dx * dx + dy * dy + SOFTENING;
        float pull = mass[j] / (squared * (float) Math.sqrt(squared));
        ax += dx * pull;
        ay += dy * pull;
      }
      vx[i] += ax * dt;
      vy[i] += ay * dt;
    }
    for (int i = 0; i < mass.length; i++) {
      x[i] += vx[i] * dt;
      y[i] += vy[i] * dt;
    }
  }

  public static void main(String[] arguments) {
    NBody bodies = new NBody(Runs.size(arguments, 20_000));
    Runs.time(() -> bodies.step(0.0001f));
    Runs.printChecksum(bodies.x, bodies.y);
  }
}
