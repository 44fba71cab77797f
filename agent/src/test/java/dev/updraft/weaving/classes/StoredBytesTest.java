package dev.updraft.weaving.classes;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.util.Random;
import net.bytebuddy.agent.ByteBuddyAgent;
import org.junit.jupiter.api.Test;

class StoredBytesTest {
  @Test
  void largeClassFilesStayOffTheHeapAndComeBackUnchanged() {
    Classes.of(ByteBuddyAgent.install()).close();
    byte[] bytes = new byte[8 << 20];
    new Random(1).nextBytes(bytes);
    ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();

    long before = threads.getCurrentThreadAllocatedBytes();
    StoredBytes stored = new StoredBytes(bytes);
    long allocated = threads.getCurrentThreadAllocatedBytes() - before;

    assertTrue(allocated < bytes.length / 2, allocated + " bytes of heap");
    stored.get()[0]++;
    assertArrayEquals(bytes, stored.get());
  }
}
