package dev.updraft.weaving.rewrite;

import static dev.updraft.weaving.rewrite.WovenProgram.marking;
import static dev.updraft.weaving.rewrite.WovenProgram.padded;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.updraft.config.ConfigException;
import dev.updraft.log.Event;
import fixtures.Kernels;
import fixtures.Regions;
import fixtures.Shapes;
import java.lang.instrument.ClassDefinition;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import net.bytebuddy.agent.ByteBuddyAgent;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class WeavingTest {
  private final WovenProgram program = new WovenProgram();

  @AfterEach
  void detach() {
    program.close();
  }

  @Test
  void loadedClassesAndTheirCallersAreWovenOnAttachAndRestoredOnDetach() throws ConfigException {
    String plain = program.call(Regions.class, "swapping");
    assertEquals(plain, program.attach(marking("Kernels#sweep")).call(Regions.class, "swapping"));
    program.assertMoved(Kernels.N, 2 * Kernels.N);
    assertEquals(
        List.of(
            "fixtures.Kernels#sweep: marked, 1 loop", "fixtures.Kernels#sweep: marked, 2 loops"),
        program.weaving.status().stream().distinct().toList());
    program.detach();
    assertEquals(plain, program.call(Regions.class, "swapping"));
    assertEquals(20, program.launches.size());
  }

  @Test
  void aFrameFromBeforeTheAttachStaysCorrectAndIsListed() {
    List<List<String>> statuses = new ArrayList<>();
    Runnable attach =
        () -> {
          if (statuses.isEmpty()) {
            attachOrFail(marking("Shapes#waiting", "Kernels#sweep"));
          }
          statuses.add(program.weaving.status());
        };
    int[] array = Kernels.input();
    program.call(Shapes.class, "waiting", attach, array);
    assertArrayEquals(sweptFourTimes(), array);
    assertEquals(2, program.launches.size());
    assertTrue(
        statuses.get(1).toString().contains("fixtures.Shapes#waiting: still runs in an old"));
    assertFalse(program.weaving.status().toString().contains("old frame"));
  }

  @Test
  void aLaterCallFromTheSameLineIsNoOldFrame() {
    List<String> statuses = new ArrayList<>();
    Runnable pause =
        () -> {
          if (statuses.isEmpty()) {
            attachOrFail(marking("Shapes#waiting"));
          }
          statuses.add(program.weaving.status().toString());
        };
    for (int call = 0; call < 2; call++) {
      program.call(Shapes.class, "waiting", pause, Kernels.input());
    }
    assertEquals(
        List.of(true, true, false, false),
        statuses.stream().map(status -> status.contains("old frame")).toList());
  }

  @Test
  void gatesInAFrameThatOutlivesTheDetachDecline() throws ConfigException {
    int[] array = Kernels.input();
    program.attach(marking("Shapes#waiting"));
    program.call(Shapes.class, "waiting", (Runnable) program::detach, array);
    assertArrayEquals(sweptFourTimes(), array);
    assertEquals(2, program.launches.size());
  }

  @Test
  void aClassThatAnotherAgentRedefinesIsWovenAgain() throws Exception {
    String before = program.attach(marking("Regions#callees")).call(Regions.class, "callees");
    Class<?> kernels = program.loader.loadClass(Kernels.class.getName());
    byte[] bytes = Kernels.class.getResourceAsStream("Kernels.class").readAllBytes();
    ByteBuddyAgent.install()
        .redefineClasses(new ClassDefinition(kernels, padded(bytes, "sweep", 100)));
    assertEquals(before, program.call(Regions.class, "callees"));
    assertEquals(8, program.launches.size());
  }

  @Test
  void aWovenClassCanBeUnloaded() throws Exception {
    program.attach(marking("Regions#helpers")).call(Regions.class, "helpers");
    WeakReference<ClassLoader> loader = new WeakReference<>(program.loader);
    program.loader = null;
    for (int i = 0; i < 20 && loader.get() != null; i++) {
      System.gc();
    }
    assertNull(loader.get());
  }

  @Test
  void aMethodWithLittleRoomKeepsItsGates() throws ConfigException {
    program.compiler = bytes -> padded(bytes, "sweep", 7700);
    program.attach(marking("Kernels#sweep(int[], int[])")).runsLikePlain(Regions.class, "swapping");
    assertEquals(20, program.launches.size());
  }

  @Test
  void aMethodThatWouldNoLongerBeCompiledIsLeftAlone() throws ConfigException {
    leftAlone(7980, "8000 bytes that HotSpot still compiles");
  }

  @Test
  void aMethodThatWouldOutgrow64KbIsLeftAlone() throws ConfigException {
    leftAlone(65_500, "64 KB");
  }

  @Test
  void classesThatTheRunDidNotLoadShareOneWarning() throws ConfigException {
    program.attach("offload: [other.Solver#a, other.Solver#b, other.Renderer#c]");
    program.weaving.reportUnmatched();
    assertEquals(
        List.of(
            "the config names 2 classes that this run has not loaded: other.Renderer,"
                + " other.Solver"),
        program.log.warnings());
  }

  @Test
  void anEntryOfLoopsThatNamesNoLoopIsAWarning() throws ConfigException {
    program.attach(
        """
        offload:
          - method: [fixtures.Kernels#sweep, fixtures.Regions#swapping]
            loops: [{index: 0, seq: true}, {index: 70, seq: true}, {line: 1, seq: true}]
        """);
    program.call(Regions.class, "swapping");
    program.weaving.reportUnmatched();
    List<String> warnings = program.log.warnings();
    assertEquals(2, warnings.size(), warnings::toString);
    String noLoop = " under 'loops' matched no loop of fixtures.Kernels#sweep: its ";
    assertEquals("'index: 70'" + noLoop + "indices are 0, 1", warnings.get(0));
    assertTrue(warnings.get(1).matches("'line: 1'" + noLoop + "loops are at lines \\d+, \\d+.*"));
  }

  @Test
  void aNameThatMatchedNothingIsAWarningWithNearMatches() throws ConfigException {
    program.attach(
        marking(
            "Kernels#sweap", "Kernel#sweep", "Regions.Unimplemented#apply", "Kernels#sweep(long)"));
    program.call(Regions.class, "throughAnInterface");
    program.call(Regions.class, "loadingAnInterface");
    program.weaving.reportUnmatched();
    List<String> warnings = program.log.warnings();
    assertTrue(warnings.get(0).endsWith("near matches: fixtures.Kernels#sweep"), warnings.get(0));
    assertTrue(warnings.get(1).contains("near matches: fixtures.Kernels"), warnings.get(1));
    assertTrue(warnings.get(2).contains("abstract"), warnings.get(2));
    assertTrue(warnings.get(3).contains("fixtures.Kernels#sweep(int[], int[])"), warnings.get(3));
  }

  @Test
  void aMethodOfAnInterfaceIsMatchedByItsImplementation() throws ConfigException {
    program.attach(marking("Regions.Stage#apply"));
    program.call(Regions.class, "throughAnInterface");
    program.weaving.reportUnmatched();
    assertEquals(List.of(), program.log.warnings());
  }

  private void leftAlone(int padding, String why) throws ConfigException {
    String plain = program.call(Regions.class, "swapping");
    try (WovenProgram large = new WovenProgram()) {
      large.compiler = bytes -> padded(bytes, "sweep", padding);
      large.attach(marking("Kernels#sweep(int[], int[])"));
      assertEquals(plain, large.call(Regions.class, "swapping"));
      assertEquals(0, large.launches.size());
      assertEquals("method-size", large.log.events(Event.Refuse.class).get(0).reason());
      assertTrue(large.log.warnings().get(0).contains(why), large.log.warnings().get(0));
    }
  }

  private void attachOrFail(String yaml) {
    try {
      program.attach(yaml);
    } catch (ConfigException e) {
      throw new AssertionError(e);
    }
  }

  private static int[] sweptFourTimes() {
    int[] array = Kernels.input();
    for (int i = 0; i < 4; i++) {
      Kernels.sweep(array, array);
    }
    return array;
  }
}
