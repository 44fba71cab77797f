package dev.updraft.it.fuzz;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.updraft.it.fuzz.Bench.Result;
import dev.updraft.it.harness.Jdk;
import dev.updraft.it.harness.OpenClLayer;
import dev.updraft.it.harness.Project;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongPredicate;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Runs generated programs, with a GPU's schedules, on Oclgrind. That simulator reports data races,
 * accesses out of bounds, barriers that only some threads reach, and wrong calls of OpenCL.
 */
class OclgrindIT {
  private static final Path DRIVER = Path.of("/usr/lib/oclgrind/liboclgrind-rt-icd.so");

  /** The simulator is slow, so the loops are shorter than in other samples. */
  private static final int LONGEST = 80;

  private static final int PROGRAMS = Integer.getInteger("updraft.oclgrind-programs", 4);

  /**
   * A thread that faults stores to a volatile word that the others poll. That is the only volatile
   * word, and the only intended race: the launch is undone whichever value they see.
   */
  private static final Pattern FAULT_RACE =
      Pattern.compile("(?s)\\S+ data race .*store volatile .*");

  @TempDir private Path folder;

  @Test
  void everyScheduleOfAGpuIsClean() throws IOException {
    Tally tally = assertClean(regularNests(PROGRAMS), "");
    assertTrue(tally.transformations().containsAll(Tally.TRANSFORMATIONS), tally::toString);
  }

  /** Oclgrind cannot run all that its optimiser makes of these. */
  @Test
  void loopsOfAnyShapeAreClean() throws IOException {
    List<Program> programs =
        LongStream.range(0, PROGRAMS).mapToObj(seed -> Program.of(seed, LONGEST)).toList();
    Tally tally = assertClean(programs, "-cl-opt-disable");
    assertTrue(tally.offloadedTo("opencl") >= PROGRAMS / 2, tally::toString);
  }

  @Test
  void privateArraysAndNonAffineSubscriptsAreClean() throws IOException {
    LongPredicate either = seed -> ScratchNests.isChosenBy(seed) || NonAffineNests.isChosenBy(seed);
    Tally tally = assertClean(first(PROGRAMS, either), "-cl-opt-disable");
    assertTrue(tally.offloadedTo("opencl") >= PROGRAMS / 2, tally::toString);
  }

  @Test
  void transformedNestsAreClean() throws IOException {
    Tally tally = assertClean(first(2 * PROGRAMS, DependentNests::isChosenBy), "-cl-opt-disable");
    assertTrue(tally.offloadedTo("opencl") >= PROGRAMS, tally::toString);
  }

  @Test
  void fusedKernelsAreClean() throws IOException {
    long first = LayerLoops.FIRST_FUSIBLE_SEED;
    // Each of their kernels has full work-groups, and is launched many times.
    List<Program> programs =
        LongStream.range(first, first + PROGRAMS / 2)
            .mapToObj(seed -> Program.of(seed, 24))
            .toList();
    Tally tally = assertClean(programs, "-cl-opt-disable");
    assertTrue(tally.transformations().containsAll(Tally.FUSIONS), tally::toString);
  }

  @Test
  void aMissingBarrierIsReported() throws IOException {
    String header = "agent/src/main/resources/dev/updraft/backend/opencl.h";
    Patch bug = new Patch(header, "barrier\\(CLK_.*", "");
    bench(bug.apply(Project.ROOT, Project.AGENT, folder), "").run(regularNests(1), new Tally());
    assertTrue(reports().toString().contains("data race at local memory"));
  }

  private Tally assertClean(List<Program> programs, String options) throws IOException {
    Tally tally = new Tally();
    List<Result> results = bench(Project.AGENT, options).run(programs, tally);
    assertEquals(List.of(), reports());
    for (Result result : results) {
      assertFalse(result.differs() || result.error() != null, result::report);
    }
    return tally;
  }

  private static List<Program> regularNests(int count) {
    return first(count, RegularNests::isChosenBy);
  }

  private static List<Program> first(int count, LongPredicate seeds) {
    return LongStream.iterate(0, seed -> seed + 1)
        .filter(seeds)
        .limit(count)
        .mapToObj(seed -> Program.of(seed, LONGEST))
        .toList();
  }

  private Bench bench(Path agent, String options) throws IOException {
    assumeTrue(Files.exists(DRIVER), "needs Oclgrind (Debian: oclgrind)");
    Map<String, String> environment =
        new HashMap<>(OpenClLayer.compile(folder).environment("serial", 0));
    environment.put("OCL_ICD_VENDORS", DRIVER.toString());
    environment.put("OCLGRIND_DATA_RACES", "1");
    environment.put("OCLGRIND_CHECK_API", "1");
    environment.put("OCLGRIND_COMPUTE_UNITS", "2");
    environment.put("OCLGRIND_MAX_ERRORS", "1000000");
    environment.put("OCLGRIND_LOG", folder.resolve("oclgrind.log").toString());
    // It would otherwise print a count of warnings.
    environment.put("OCLGRIND_BUILD_OPTIONS", options + " -fno-caret-diagnostics");
    Path java = Jdk.CURRENT.tool("java");
    return new Bench(
        Compiler.JAVAC, java, agent, "backend=opencl", true, folder, environment, List.of());
  }

  /** The first few of its reports, each of which starts a line. */
  private List<String> reports() throws IOException {
    return Stream.of(Files.readString(folder.resolve("oclgrind.log")).split("\n(?=\\S)"))
        .filter(report -> !report.isBlank() && !FAULT_RACE.matcher(report).matches())
        .limit(3)
        .toList();
  }
}
