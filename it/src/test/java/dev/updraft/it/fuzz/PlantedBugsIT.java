package dev.updraft.it.fuzz;

import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.updraft.it.fuzz.Bench.Result;
import dev.updraft.it.harness.Jdk;
import dev.updraft.it.harness.Project;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Shows that the generated programs find a bug in each stage of the agent. */
class PlantedBugsIT {
  @TempDir private Path folder;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          0 |  8 | bind/LoopDependences        | return edge.isEmpty..     | return true
          1 |  8 | transform/IndexSetSplitting | at.plus.1., rest          | at, rest
          2 |  8 | transform/ScalarExpansion   | value, array, loop.counter.. | value, array, loop.counter().like(0)
          4 |  8 | transform/DelayedStores     | temporary, store.value..  | temporary, value.like(0)
          5 |  8 | transform/BlockedScan       | store.starts.get.i.       | store(next
          7 |  8 | transform/Bucketing         | plus.turn.                | plus(size.value().minus(turn).plus(-1))
          8 |  8 | induction/FirstMatch        | none, counter             | none, counter.plus(1)
          9 | 16 | bind/FrontOrder             | if .notLater.isEmpty...   | if (true)
          11 | 8 | transform/RightLooking      | sum.advance.from, end.    | sum.advance(from.plus(1), end)
          11 | 16 | bind/LoopDependences       | source.latest.., sink.earliest.. | source.earliest(), sink.latest()
          """)
  void aBugInATransformationIsCaught(int kind, int count, String name, String old, String fresh)
      throws IOException {
    List<Program> programs =
        DependentNests.seeds(kind)
            .limit(count)
            .mapToObj(s -> Program.of(s, Program.LONGEST))
            .toList();
    assertCaught(inAnalysis(name, old, fresh), "threads", programs);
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
    assertCaught(
        inAnalysis(file, old, fresh), backend, Fuzz.first(programs, ScratchNests::isChosenBy));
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
        inAnalysis(file, old, fresh), "threads", Fuzz.first(programs, NonAffineNests::isChosenBy));
  }

  private static Patch inAnalysis(String file, String old, String fresh) {
    return new Patch("analysis/src/main/java/dev/updraft/" + file + ".java", old, fresh);
  }

  private void assertCaught(Patch bug, String backend, int programs) throws IOException {
    assertCaught(bug, backend, Fuzz.programs(0, programs));
  }

  private void assertCaught(Patch bug, String backend, List<Program> programs) throws IOException {
    Path agent = bug.apply(Project.ROOT, Project.AGENT, folder);
    Bench bench =
        new Bench(
            Compiler.JAVAC, Jdk.CURRENT.tool("java"), agent, "backend=" + backend, true, folder);
    List<Result> results = bench.run(programs, new Tally());
    assertTrue(results.stream().anyMatch(r -> r.differs() && !r.offloaded().contains("updraft:")));
  }
}
