package dev.updraft.it;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;

import dev.updraft.it.harness.Backend;
import dev.updraft.it.harness.Events;
import dev.updraft.it.harness.JvmTest;
import dev.updraft.it.harness.Run;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import programs.Grids;
import programs.GroupSums;
import programs.Volumes;
import programs.WorkGroups;

/** The kernels in which the threads of a work-group cooperate through local memory. */
class WorkGroupsIT extends JvmTest {
  private static final String AS_FOR_GPU = "-Dupdraft.gpu-kernels=true";

  @Test
  void chainsOfSweepsGetATemporallyBlockedKernelThatLeavesBothGridsAsTheJvmDoes()
      throws IOException {
    String config =
        marking(Grids.class, "floats", "interrupted", "doubles", "ints", "bytes", "longs");

    assertEquals(
        List.of("whole", "inside", "wrapping", "life", "line"), blocked(Grids.class, config));
  }

  @Test
  void volumesAreBlockedInTimeWhetherTheyAreSwappedOrCopiedBack() throws IOException {
    assertEquals(
        List.of("star", "corners"),
        blocked(Volumes.class, marking(Volumes.class, "swapped", "copiedBack")));
  }

  /** The methods whose loops got a second kernel. */
  private List<String> blocked(Class<?> main, String config) throws IOException {
    Run run = program(main).flags(AS_FOR_GPU).offloading(Backend.OPENCL, config).runLikePlain();
    Events compiled = run.log().of("compile");
    assertEquals(List.of("opencl"), run.log().of("launch").values("backend"));
    return compiled.values("site").stream()
        .filter(site -> compiled.where("site", site).count() == 2)
        .map(site -> site.replaceAll(".*#|:.*", ""))
        .toList();
  }

  @Test
  void aWorkGroupListsTheRowsOfAGroupInTheirOrder() throws IOException {
    program(GroupSums.class)
        .flags(AS_FOR_GPU, "-Dupdraft.trace-schedules=true")
        .offloading(Backend.OPENCL, marking(GroupSums.class, "add"))
        .runLikePlain()
        .said("compaction for one point", "compaction for a row of points");
  }

  @Test
  void productsAndLongSumsKeepTheirOrder() throws IOException {
    String config =
        marking(WorkGroups.class, "product", "scaled", "distances", "spread", "pull", "count");

    Run run =
        program(WorkGroups.class)
            .flags(AS_FOR_GPU)
            .offloading(Backend.OPENCL, config)
            .runLikePlain();

    assertEquals(8, run.log().of("launch").where("backend", "opencl").count());
  }

  @Test
  void fastMathWithAnyOrderStaysCloseToTheJvm() throws IOException {
    String config = marking(WorkGroups.class, "pull") + "    math: fast\n    reassociate: true\n";

    Run plain = program(WorkGroups.class, "values").run().succeeded();
    Run fast =
        program(WorkGroups.class, "values").offloading(Backend.OPENCL, config).run().succeeded();

    assertNotEquals(plain.out(), fast.out());
    assertArrayEquals(numbers(plain), numbers(fast), 0.05);
  }

  private static double[] numbers(Run run) {
    return Stream.of(run.out().replaceAll("[\\[\\]]", "").split(","))
        .mapToDouble(Double::parseDouble)
        .toArray();
  }
}
