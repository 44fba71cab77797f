package dev.updraft.it;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.updraft.it.harness.Backend;
import dev.updraft.it.harness.Events;
import dev.updraft.it.harness.JvmTest;
import dev.updraft.it.harness.Run;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import programs.OrderedCalls;

/** A loop that stays on the host and calls methods brings home only the data that it uses. */
class OrderedCallsIT extends JvmTest {
  private Run run(int beyondEnd) throws IOException {
    return program(OrderedCalls.class, "" + beyondEnd)
        .offloading(Backend.OPENCL, marking(OrderedCalls.class, "run"))
        .runLikePlain();
  }

  @Test
  void otherArraysStayOnTheDevice() throws IOException {
    Events log = run(0).log();

    assertEquals(2 * OrderedCalls.STEPS, log.of("launch").count());
    assertEquals(1, log.of("refuse").where("reason", "float-order").count());
    assertEquals(4L * OrderedCalls.LARGE, log.of("upload").where("array", "cache").sum("bytes"));
    assertEquals(4L * OrderedCalls.LARGE, log.of("download").where("array", "cache").sum("bytes"));
  }

  @Test
  void anExceptionComesFromTheOriginalCode() throws IOException {
    run(1).printed("Index 2000 out of bounds for length 2000 in get");
  }
}
