package benchmarks.polybench;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** One call of a kernel with its data, which either of the two versions may make. */
record Job(
    List<Integer> dimensions, Runnable plain, @Nullable Runnable byHand, List<Object> outputs) {}
