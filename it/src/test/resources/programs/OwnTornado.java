import java.util.Arrays;
import uk.ac.manchester.tornado.api.TaskGraph;
import uk.ac.manchester.tornado.api.TornadoExecutionPlan;
import uk.ac.manchester.tornado.api.annotations.Parallel;
import uk.ac.manchester.tornado.api.enums.DataTransferMode;
import uk.ac.manchester.tornado.api.types.arrays.IntArray;

/** Takes turns between a loop for the agent and a TornadoVM plan of its own. */
public class OwnTornado {
  static void marked(float[] values) {
    for (int i = 0; i < values.length; i++) {
      values[i] = values[i] * 1.1f + i;
    }
  }

  public static void task(IntArray counts) {
    for (@Parallel int i = 0; i < counts.getSize(); i++) {
      counts.set(i, counts.get(i) + steps(i));
    }
  }

  static int steps(int count) {
    int sum = 0;
    for (int i = 0; i < count; i++) {
      sum += i & 1;
    }
    return sum;
  }

  public static void main(String[] arguments) throws Exception {
    float[] values = new float[50_000];
    marked(values);
    // TornadoVM reads its options once. This one must count although the agent came first.
    System.setProperty("tornado.printKernel", "true");
    System.setProperty("tornado.recover.bailout", "false");
    IntArray counts = new IntArray(1024);
    task(counts);
    TaskGraph graph =
        new TaskGraph("own")
            .transferToDevice(DataTransferMode.FIRST_EXECUTION, counts)
            .task("task", OwnTornado::task, counts)
            .transferToHost(DataTransferMode.EVERY_EXECUTION, counts);
    try (TornadoExecutionPlan plan = new TornadoExecutionPlan(graph.snapshot())) {
      for (int turn = 0; turn < 3; turn++) {
        plan.execute();
        marked(values);
        System.out.println("count " + counts.get(1000) + ", hash " + Arrays.hashCode(values));
      }
    }
    marked(values);
    System.out.println(Arrays.hashCode(values));
  }
}
