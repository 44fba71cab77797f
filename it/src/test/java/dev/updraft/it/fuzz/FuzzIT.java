package dev.updraft.it.fuzz;

import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.updraft.it.fuzz.Bench.Result;
import dev.updraft.it.harness.Jdk;
import dev.updraft.it.harness.Project;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongPredicate;
import java.util.function.Predicate;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A quick sample of what {@link Fuzz} runs at length. */
class FuzzIT {
  @TempDir private Path folder;

  @Test
  @Tag("quick")
  void threadsAgreeWithTheJvm() throws IOException {
    assertAgree(bench(Compiler.JAVAC, Jdk.CURRENT, "threads"), "threads", 0, 100);
  }

  @Test
  void threadsAgreeInAnyOrderOnEcjsBytecode() throws IOException {
    assertAgree(stressed(Compiler.ECJ, Jdk.NEWEST, "threads"), "threads", 100, 100);
  }

  @Test
  @Tag("quick")
  void openClAgreesWithTheJvm() throws IOException {
    Bench bench = bench(Compiler.JAVAC_WITHOUT_DEBUG, Jdk.CURRENT, "opencl");
    assertAgree(bench, "opencl", 200, 16);
  }

  @Test
  void everyScheduleOfAGpuRunsAndAgreesWithTheJvm() throws IOException {
    List<Program> programs = Fuzz.first(16, RegularNests::isChosenBy);
    assertAgree(
        stressed(Compiler.JAVAC, Jdk.CURRENT, "opencl"),
        programs,
        tally -> tally.transformations().containsAll(Tally.TRANSFORMATIONS));
  }

  @Test
  void sumsByGroupsAgreeWithTheJvm() throws IOException {
    List<Program> programs = new ArrayList<>(Fuzz.first(6, RegularNests::givesGroupSums));
    // Its test is a truth value that an earlier kernel has stored, which is not compacted.
    programs.add(Program.of(16574, Program.LONGEST));
    assertAgree(
        stressed(Compiler.JAVAC, Jdk.CURRENT, "opencl"),
        programs,
        tally -> tally.transformations().contains(Tally.COMPACTION));
  }

  @Test
  void searchesAmongSumsAgreeWithTheJvm() throws IOException {
    assertAgree(
        stressed(Compiler.JAVAC, Jdk.CURRENT, "opencl"),
        Fuzz.first(8, RegularNests::givesSearch),
        tally -> tally.transformations().contains(Tally.JAMMED));
  }

  @Test
  void everyTransformationRunsAndAgreesWithTheJvm() throws IOException {
    assertAgree(
        stressed(Compiler.JAVAC, Jdk.CURRENT, "threads"),
        Fuzz.first(72, DependentNests::isChosenBy),
        tally -> tally.transformations().containsAll(Tally.RESTRUCTURINGS));
    assertAgree(
        stressed(Compiler.JAVAC, Jdk.CURRENT, "opencl"),
        Fuzz.first(9, DependentNests::isChosenBy),
        tally -> tally.offloadedTo("opencl") > 5);
  }

  @Test
  void everyChangeOfPlacementKeepsTheResult() throws IOException {
    Bench threads = bench(Compiler.JAVAC, Jdk.NEWEST, "threads,when=profitable");
    assertAgree(
        threads,
        400,
        100,
        tally -> tally.offloadedTo("threads") > 25 && tally.declinedFor("not-profitable") > 10);
    Bench device = bench(Compiler.JAVAC, Jdk.CURRENT, "opencl,when=profitable");
    assertAgree(
        device,
        500,
        20,
        tally -> tally.offloadedTo("opencl") > 2 && tally.offloadedTo("threads") > 0);
  }

  @Test
  void tornadoAgreesWithTheJvm() throws IOException {
    assumeTrue(System.getenv("TORNADOVM_HOME") != null, "TORNADOVM_HOME is not set");
    assertAgree(bench(Compiler.JAVAC, Jdk.NEWEST, "tornado"), "tornado", 300, 16);
  }

  @Test
  void kernelsAgreeWithTheJvmWhenAllAreSplitIntoSmallFunctions() throws IOException {
    Bench bench = stressed(Compiler.JAVAC, Jdk.CURRENT, "opencl");
    assertAgree(bench.withFlag("-Dupdraft.small-functions=true"), "opencl", 60, 12);
  }

  @Test
  void scratchArraysAndNonAffineSubscriptsAgreeWithTheJvm() throws IOException {
    LongPredicate either = seed -> ScratchNests.isChosenBy(seed) || NonAffineNests.isChosenBy(seed);
    assertAgree(
        stressed(Compiler.JAVAC, Jdk.CURRENT, "threads"),
        Fuzz.first(80, either),
        tally -> tally.offloadedTo("threads") > 70 && tally.declinedFor("dependence") > 10);
  }

  @Test
  void objectsListsStreamsAndTasksAgreeWithTheJvm() throws IOException {
    assertAgree(
        stressed(Compiler.JAVAC, Jdk.CURRENT, "threads"),
        Fuzz.first(80, ObjectNests::isChosenBy),
        tally -> tally.offloadedTo("threads") > 45 && tally.declinedFor("shared-rows") > 0);
  }

  @Test
  void peeledLoopsOverLayersAgreeWithTheJvm() throws IOException {
    assertAgree(
        stressed(Compiler.ECJ, Jdk.CURRENT, "opencl"),
        LayerLoops.FIRST_SEED + 24,
        5,
        tally -> tally.peeled() > 3);
  }

  @Test
  void fusedKernelsAgreeWithTheJvm() throws IOException {
    assertAgree(
        stressed(Compiler.JAVAC, Jdk.CURRENT, "opencl"),
        LayerLoops.FIRST_FUSIBLE_SEED,
        3,
        tally -> tally.transformations().containsAll(Tally.FUSIONS));
  }

  private static void assertAgree(Bench bench, String backend, long firstSeed, int programs)
      throws IOException {
    assertAgree(bench, firstSeed, programs, tally -> tally.offloadedTo(backend) > programs / 2);
  }

  private static void assertAgree(
      Bench bench, long firstSeed, int programs, Predicate<Tally> enough) throws IOException {
    assertAgree(bench, Fuzz.programs(firstSeed, firstSeed + programs), enough);
  }

  private static void assertAgree(Bench bench, List<Program> programs, Predicate<Tally> enough)
      throws IOException {
    Tally tally = new Tally();
    for (Result result : bench.run(programs, tally)) {
      assertNull(result.error(), result::report);
      assertFalse(result.differs(), result::report);
    }
    assertTrue(enough.test(tally), tally::toString);
  }

  private Bench stressed(Compiler compiler, Jdk jdk, String backend) {
    return new Bench(compiler, jdk.tool("java"), Project.AGENT, "backend=" + backend, true, folder);
  }

  private Bench bench(Compiler compiler, Jdk jdk, String backend) {
    return new Bench(
        compiler, jdk.tool("java"), Project.AGENT, "backend=" + backend, false, folder);
  }
}
