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
import java.util.List;
import java.util.function.LongPredicate;
import java.util.function.Predicate;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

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
    assertAgree(stressed(Compiler.ECJ, Jdk.NEWEST, Project.AGENT, "threads"), "threads", 100, 100);
  }

  @Test
  @Tag("quick")
  void openClAgreesWithTheJvm() throws IOException {
    Bench bench = bench(Compiler.JAVAC_WITHOUT_DEBUG, Jdk.CURRENT, "opencl");
    assertAgree(bench, "opencl", 200, 16);
  }

  @Test
  void everyScheduleOfAGpuRunsAndAgreesWithTheJvm() throws IOException {
    List<Program> programs = first(16, RegularNests::isChosenBy);
    assertAgree(
        stressed(Compiler.JAVAC, Jdk.CURRENT, Project.AGENT, "opencl"),
        programs,
        tally -> tally.transformations().containsAll(Tally.TRANSFORMATIONS));
  }

  @Test
  void everyTransformationRunsAndAgreesWithTheJvm() throws IOException {
    assertAgree(
        stressed(Compiler.JAVAC, Jdk.CURRENT, Project.AGENT, "threads"),
        dependentNests(72),
        tally -> tally.transformations().containsAll(Tally.RESTRUCTURINGS));
    assertAgree(
        stressed(Compiler.JAVAC, Jdk.CURRENT, Project.AGENT, "opencl"),
        dependentNests(9),
        tally -> tally.offloadedTo("opencl") > 5);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          0 | bind/LoopDependences        | return edge.isEmpty..     | return true
          1 | transform/IndexSetSplitting | at.plus.1., rest          | at, rest
          2 | transform/ScalarExpansion   | value, array, loop.counter.. | value, array, loop.counter().like(0)
          4 | transform/DelayedStores     | temporary, store.value..  | temporary, value.like(0)
          5 | transform/BlockedScan       | store.starts.get.i.       | store(next
          7 | transform/Bucketing         | plus.turn.                | plus(size.value().minus(turn).plus(-1))
          8 | induction/FirstMatch        | none, counter             | none, counter.plus(1)
          """)
  void aBugInATransformationIsCaught(int kind, String name, String old, String fresh)
      throws IOException {
    Patch bug = new Patch("analysis/src/main/java/dev/updraft/" + name + ".java", old, fresh);
    Path agent = bug.apply(Project.ROOT, Project.AGENT, folder);
    List<Program> programs =
        DependentNests.seeds(kind).limit(8).mapToObj(s -> Program.of(s, Program.LONGEST)).toList();
    List<Result> results =
        stressed(Compiler.JAVAC, Jdk.CURRENT, agent, "threads").run(programs, new Tally());
    assertTrue(results.stream().anyMatch(Result::differs));
  }

  private static List<Program> dependentNests(int count) {
    return LongStream.iterate(0, seed -> seed + 1)
        .filter(DependentNests::isChosenBy)
        .limit(count)
        .mapToObj(seed -> Program.of(seed, Program.LONGEST))
        .toList();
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
  void aDependenceTestThatMissesNeighboursIsCaught() throws IOException {
    String file = "analysis/src/main/java/dev/updraft/bind/InstancePairs.java";
    assertCaught(new Patch(file, "\\.minus\\(1\\)\\)", ".minus(2))"), "threads", 60);
  }

  @Test
  void aSectionThatLacksItsLastElementIsCaught() throws IOException {
    String file = "analysis/src/main/java/dev/updraft/section/Images.java";
    assertCaught(
        new Patch(file, "new Image\\(set,", "new Image(set.within(0, set.end() - 1),"),
        "opencl",
        2);
  }

  @Test
  void anEmitterThatSubtractsForAddingIsCaught() throws IOException {
    String file = "agent/src/main/resources/dev/updraft/codegen/operators/floats.c";
    assertCaught(new Patch(file, "\\(add, \\+,", "(sub, -,"), "opencl", 6);
  }

  @Test
  void kernelsAgreeWithTheJvmWhenAllAreSplitIntoSmallFunctions() throws IOException {
    String file = "agent/src/main/java/dev/updraft/codegen/CEmitter.java";
    Path agent =
        new Patch(file, "(HEAVIEST_\\w+ =) [\\d_]+", "$1 20")
            .apply(Project.ROOT, Project.AGENT, folder);
    assertAgree(stressed(Compiler.JAVAC, Jdk.CURRENT, agent, "opencl"), "opencl", 60, 12);
  }

  @Test
  void aSplitKernelThatLosesAStepIsCaught() throws IOException {
    String file = "agent/src/main/java/dev/updraft/codegen/Outlining.java";
    Patch bug = new Patch(file, "subList\\(from, to\\)", "subList(from, to - 1)");
    assertCaught(bug, "threads", largePrograms());
  }

  @Test
  void aSharedGuardThatCoversOneElementIsCaught() throws IOException {
    String file = "agent/src/main/java/dev/updraft/weaving/rewrite/Stretches.java";
    Patch bug = new Patch(file, "writes \\? Guard[^)]*", "Guard.ELEMENT");
    assertCaught(bug, "opencl", largePrograms().subList(2, 3));
  }

  private static List<Program> largePrograms() {
    return LongStream.range(0, 100)
        .filter(LargeNests::isChosenBy)
        .mapToObj(seed -> Program.of(seed, Program.LONGEST))
        .toList();
  }

  @Test
  void scratchArraysAndNonAffineSubscriptsAgreeWithTheJvm() throws IOException {
    LongPredicate either = seed -> ScratchNests.isChosenBy(seed) || NonAffineNests.isChosenBy(seed);
    assertAgree(
        stressed(Compiler.JAVAC, Jdk.CURRENT, Project.AGENT, "threads"),
        first(80, either),
        tally -> tally.offloadedTo("threads") > 70 && tally.declinedFor("dependence") > 10);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      textBlock =
          """
          bind/ScratchArray # last.containsAll\\(stored\\(inside\\)\\) # true # threads # 40
          plan/LastValues # isLast\\(loops\\) # isLast(loops).not() # threads # 12
          plan/ArrayExpansion # and\\(isLast\\(owners\\)\\) # and(isLast(owners).not()) # opencl # 1
          """)
  void aBugInPrivatisationIsCaught(
      String file, String old, String fresh, String backend, int programs) throws IOException {
    assertCaught(inAnalysis(file, old, fresh), backend, first(programs, ScratchNests::isChosenBy));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      textBlock =
          """
          bind/PackedRows # overhang.high\\(\\) >= 0 # overhang.high() > 0 # 24
          induction/PolynomialCounters # wide.plus\\(-1\\) # wide.plus(1) # 24
          optimise/StageUnrolling # results.apply\\(own.apply\\(value.next # (own.apply(value.current # 8
          optimise/SmallTables # index.like\\(from\\) # index.like(0) # 8
          """)
  void aBugInAPassForNonAffineSubscriptsIsCaught(
      String file, String old, String fresh, int programs) throws IOException {
    assertCaught(
        inAnalysis(file, old, fresh), "threads", first(programs, NonAffineNests::isChosenBy));
  }

  private static Patch inAnalysis(String file, String old, String fresh) {
    return new Patch("analysis/src/main/java/dev/updraft/" + file + ".java", old, fresh);
  }

  private static List<Program> first(int programs, LongPredicate seeds) {
    return LongStream.iterate(0, seed -> seed + 1)
        .filter(seeds)
        .limit(programs)
        .mapToObj(seed -> Program.of(seed, Program.LONGEST))
        .toList();
  }

  private void assertCaught(Patch bug, String backend, int programs) throws IOException {
    assertCaught(bug, backend, Fuzz.programs(0, programs));
  }

  private void assertCaught(Patch bug, String backend, List<Program> programs) throws IOException {
    Path agent = bug.apply(Project.ROOT, Project.AGENT, folder);
    List<Result> results =
        stressed(Compiler.JAVAC, Jdk.CURRENT, agent, backend).run(programs, new Tally());
    assertTrue(results.stream().anyMatch(r -> r.differs() && !r.offloaded().contains("updraft:")));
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

  private Bench stressed(Compiler compiler, Jdk jdk, Path agent, String backend) {
    return new Bench(compiler, jdk.tool("java"), agent, "backend=" + backend, true, folder);
  }

  private Bench bench(Compiler compiler, Jdk jdk, String backend) {
    return new Bench(
        compiler, jdk.tool("java"), Project.AGENT, "backend=" + backend, false, folder);
  }
}
