package dev.updraft.execution.threads;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import dev.updraft.bind.Section;
import dev.updraft.codegen.TestLoop;
import dev.updraft.execution.live.HostData;
import dev.updraft.section.IndexSet;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class WorkingCopyTest {
  private static final Workers.WorkerSet CALLER =
      (chunks, work) -> IntStream.range(0, chunks).forEach(chunk -> work.run(0, chunk));

  private final int[] array = {10, 11, 12, 13, 14, 15};
  private final HostData data = new HostData(new TestLoop().a, array, null, null, null);

  @Test
  void itIsFilledWithWhatIsReadAndCommitsOnlyWhatIsWritten() {
    WorkingCopy copy =
        new WorkingCopy(
            data,
            new Section(IndexSet.range(1, 3), IndexSet.range(3, 5), IndexSet.range(3, 5), false),
            IndexSet.range(1, 5),
            false,
            null);

    copy.fill(CALLER);
    assertArrayEquals(new int[] {11, 12, 0, 0}, (int[]) copy.elements);
    Arrays.fill((int[]) copy.elements, 7);
    copy.commit(CALLER);

    assertArrayEquals(new int[] {10, 11, 12, 7, 7, 15}, array);
  }

  @Test
  void aMaskKeepsTheElementsThatWereNotStored() {
    WorkingCopy copy =
        new WorkingCopy(data, mayWrite(1, 5), IndexSet.range(1, 5), true, new int[] {1, 2, 3, 4});
    copy.mask[0] = 1;
    copy.mask[3] = 1;

    copy.commit(CALLER);

    assertArrayEquals(new int[] {10, 1, 12, 13, 4, 15}, array);
  }

  @Test
  void countsAreAddedToTheArray() {
    new WorkingCopy(data, mayWrite(4, 6), IndexSet.range(4, 6), false, new int[] {0, 5})
        .addUp(CALLER);

    assertArrayEquals(new int[] {10, 11, 12, 13, 14, 20}, array);
  }

  private static Section mayWrite(int from, int to) {
    return new Section(IndexSet.EMPTY, IndexSet.EMPTY, IndexSet.range(from, to), false);
  }
}
