package dev.updraft.weaving.rewrite;

import static dev.updraft.weaving.rewrite.WovenProgram.marking;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.updraft.config.ConfigException;
import dev.updraft.config.Rule;
import dev.updraft.flow.Slot;
import dev.updraft.residency.scope.Scope;
import dev.updraft.weaving.gate.Gate;
import dev.updraft.weaving.gate.LiveValues;
import dev.updraft.weaving.gate.LoopEntry;
import dev.updraft.weaving.gate.LoopSite;
import dev.updraft.weaving.gate.RegionRun;
import fixtures.Shapes;
import fixtures.TimeSteps;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.ToIntBiFunction;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.ClassNode;

class GateTest {
  private final WovenProgram program = new WovenProgram();
  private final List<String> seen = new CopyOnWriteArrayList<>();

  @AfterEach
  void detach() {
    program.close();
  }

  @Test
  void aGateGetsTheLiveValuesAndSetsThoseOfTheExit() throws ConfigException {
    gates(
        (site, values) -> {
          seen.add(values.bits(0) + " " + values.bits(1));
          seen.add(Float.intBitsToFloat((int) values.bits(3)) + " " + values.reference(6));
          values.setBits(1, Long.MIN_VALUE);
          values.setBits(3, Float.floatToRawIntBits(-0.5f));
          values.setBits(4, Double.doubleToRawLongBits(2.5));
          values.setReference(6, new int[] {8});
          values.setBits(7, -7);
          return 0;
        });
    program.attach(marking("Shapes#everyKind"));
    assertEquals(
        "[" + Long.MIN_VALUE + ", -0.5, 2.5, [8], -7]", program.call(Shapes.class, "everyKind", 5));
    assertEquals(List.of("everyKind span 5", "5 1", "-2.0 null"), seen);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1})
  void theFrameGoesOnAtTheExitThatTheGateNames(int exit) throws ConfigException {
    gates(
        (site, values) -> {
          for (Slot out : site.boundary().exits().get(exit).outs()) {
            values.setBits(out.index(), 77);
          }
          return exit;
        });
    program.attach(marking("Shapes#twoExits"));
    assertEquals(exit == 0 ? "-1" : "77", program.call(Shapes.class, "twoExits", 100));
  }

  @Test
  void innerLoopsMeetTheirGatesOnceForEachEntry() throws ConfigException {
    gates((site, values) -> Gate.DECLINED);
    program.attach(marking("Shapes#nest")).runsLikePlain(Shapes.class, "nest", 6);
    assertEquals(1 + 6, seen.size());
  }

  @Test
  void aLoopWhoseTestFollowsADeepConditionalExpressionHasAGate() throws ConfigException {
    gates((site, values) -> Gate.DECLINED);
    program.attach(marking("Shapes#deepOperands")).runsLikePlain(Shapes.class, "deepOperands", 6);
    assertEquals(1, seen.size());
  }

  @Test
  void aGateCanAskToBeVisitedAgainAfterSomeIterations() throws ConfigException {
    program.gates =
        site ->
            new Scripted(site, (unused, values) -> Gate.DECLINED) {
              @Override
              public int enter(LoopEntry entry, LiveValues values, Rule rule, Scope scope) {
                seen.add(entry.span() + " left after " + entry.iterations());
                entry.revisitAfter(entry.iterations() == 0 ? 1 : entry.iterations() == 1 ? 3 : 0);
                return DECLINED;
              }
            };
    program.attach(marking("Shapes#calling")).runsLikePlain(Shapes.class, "calling", 9);
    assertEquals(
        List.of("calling span 9", "9 left after 0", "8 left after 1", "5 left after 4"), seen);
  }

  @Test
  void theOriginalLoopGoesOnFromTheValuesThatADecliningGateLeaves() throws ConfigException {
    gates(
        (site, values) -> {
          site.boundary().liveIns().stream()
              .filter(slot -> slot.index() > 0)
              .forEach(slot -> values.setBits(slot.index(), 65));
          return Gate.DECLINED;
        });
    program.attach(marking("Shapes#twoExits"));
    assertEquals(String.valueOf(65 * 65), program.call(Shapes.class, "twoExits", 100));
  }

  @Test
  void aLoopBelowItsGatesLeastSpanNoLongerCallsTheAgent() throws ConfigException {
    int[] asked = {0};
    program.gates =
        site ->
            new Scripted(site, (unused, values) -> Gate.DECLINED) {
              @Override
              public boolean wants(long span, boolean holding) {
                return ++asked[0] < 0;
              }

              @Override
              public long leastSpan() {
                return NEVER;
              }
            };
    program.attach(marking("Shapes#nest").replace("always", "profitable"));
    program.runsLikePlain(Shapes.class, "nest", 1_000_000);
    assertTrue(asked[0] > 0 && asked[0] < 10_000, "asked " + asked[0]);
  }

  @Test
  void underVerifyTheGateHearsOfTheOriginalLoopsExit() throws ConfigException {
    gates((site, values) -> Gate.VERIFY);
    program.attach("verify: true\n" + marking("Shapes#twoExits"));
    program.runsLikePlain(Shapes.class, "twoExits", 100);
    assertEquals(List.of("twoExits span 100", "left by 1 with [64]"), seen);
  }

  @ParameterizedTest
  @ValueSource(ints = {Opcodes.V1_1, Opcodes.V1_5, Opcodes.V1_6, Opcodes.V1_8})
  void oldClassFilesWithoutDebugInformationAreWoven(int version) throws ConfigException {
    program.compiler = bytes -> downgrade(bytes, version);
    gates((site, values) -> Gate.DECLINED);
    program.attach(marking("Shapes#*")).runsLikePlain(Shapes.class, "tangle", 4);
    assertTrue(seen.containsAll(List.of("<clinit> span 10", "<init> span 4", "tangle span 2")));
  }

  @ParameterizedTest
  @ValueSource(ints = {Gate.DECLINED, Gate.VERIFY})
  void handlersLocksAndConstructorsWorkInEveryVersionOfALoop(int answer) throws ConfigException {
    gates((site, values) -> answer);
    program.attach("verify: true\n" + marking("Shapes#*")).runsLikePlain(Shapes.class, "tangle", 4);
    assertFalse(seen.isEmpty());
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 2, 3, 4, 5})
  void aNullPointerExceptionKeepsItsMessageAndLine(int which) throws ConfigException {
    program.attach(marking("Shapes#nulls"));
    assertTrue(program.call(Shapes.class, "nulls", which).contains("because"));
    program.runsLikePlain(Shapes.class, "nulls", which);
  }

  @Test
  void aLimitInAnotherClassGivesASpanWhereItsInitialiserWouldRunAnyway() throws ConfigException {
    gates((site, values) -> Gate.DECLINED);
    program.attach(marking("Shapes#foreignLimits")).runsLikePlain(Shapes.class, "foreignLimits");
    assertEquals(List.of("foreignLimits span 40", "foreignLimits span " + Gate.UNKNOWN_SPAN), seen);
  }

  @Test
  void theGateLeavesANullBoundToTheLoop() throws ConfigException {
    program
        .attach(marking("Shapes#nullBound"))
        .runsLikePlain(Shapes.class, "nullBound", (Object) null);
  }

  @Test
  void aGateThatCannotBeMadeIsOneWarning() throws ConfigException {
    program.gates =
        site -> {
          throw new IllegalStateException("broken");
        };
    assertEquals(
        "64", program.attach(marking("Shapes#twoExits")).call(Shapes.class, "twoExits", 99));
    assertEquals(1, program.log.warnings().size());
  }

  @Test
  void rangesAndSetAllMeetGatesAndOtherStreamsDoNot() throws ConfigException {
    gates(
        (site, values) -> {
          seen.add(site.inAnyOrder() + " " + values.bits(0) + " " + values.bits(1));
          return 0;
        });
    program.attach(marking("Shapes#streams"));
    assertEquals("[[4, 2, 0, 0], [0.0, 0.0, 0.0]]", program.call(Shapes.class, "streams", 3));
    assertEquals(List.of("forEach span 2", "true 2 4", "setDoubles span 3", "false 0 0"), seen);
  }

  @Test
  void aStreamThatTheGateHasRunIsUsedUp() throws ConfigException {
    gates((site, values) -> 0);
    program
        .attach(marking("Shapes#streamUsedTwice"))
        .runsLikePlain(Shapes.class, "streamUsedTwice");
    assertEquals(List.of("forEach span 5"), seen);
  }

  @Test
  void aLambdaKeepsItsRuleAndSiteOnALibrarysThread() throws ConfigException {
    gates(
        (site, values) -> {
          seen.add(site.name().replaceAll(":.*", ""));
          return Gate.DECLINED;
        });
    program.attach(marking("Shapes#inALibrary")).runsLikePlain(Shapes.class, "inALibrary", 9);
    assertEquals(List.of("forEach span 9", "fixtures.Shapes#inALibrary"), seen);
  }

  @ParameterizedTest
  @CsvSource({"true, -1, 2", "true, 50, 2", "false, -1, 1"})
  void onlyALongRestOfANestThatWillNotPayRunsInItsCopy(boolean isLong, int failsAt, int places)
      throws ConfigException {
    program.gates =
        site ->
            new Scripted(site, (unused, values) -> Gate.DECLINED) {
              @Override
              public int enter(LoopEntry entry, LiveValues values, Rule rule, Scope scope) {
                if (entry.iterations() == 0) {
                  entry.revisitAfter(3);
                } else {
                  entry.setTooShort(true);
                  entry.revisitAfter(5);
                  if (isLong) {
                    entry.markLongRest();
                  }
                }
                return DECLINED;
              }
            };
    program.attach(marking("TimeSteps#run").replace("always", "profitable"));
    program.call(TimeSteps.class, "run", failsAt);
    assertEquals("" + places, program.call(TimeSteps.class, "places"));
    program.runsLikePlain(TimeSteps.class, "run", failsAt);
  }

  @ParameterizedTest
  @CsvSource({"false, 1", "true, 201"})
  void anEntryThatIsPassedOverHandsItsRegionToNothingWithinIt(boolean passes, int count)
      throws ConfigException {
    Set<RegionRun> regions = new HashSet<>();
    program.gates =
        site ->
            new Scripted(site, (unused, values) -> Gate.DECLINED) {
              @Override
              public boolean observe(LoopEntry entry) {
                regions.add(entry.region());
                if (passes) {
                  entry.passOver();
                }
                return false;
              }
            };
    program.attach(marking("TimeSteps#run")).runsLikePlain(TimeSteps.class, "run", -1);
    assertEquals(count, regions.size());
  }

  private void gates(ToIntBiFunction<LoopSite, LiveValues> script) {
    program.gates = site -> new Scripted(site, script);
  }

  private static byte[] downgrade(byte[] bytes, int version) {
    boolean framed = (version & 0xFFFF) > Opcodes.V1_6;
    ClassNode type = new ClassNode();
    new ClassReader(bytes)
        .accept(type, ClassReader.SKIP_DEBUG | (framed ? 0 : ClassReader.SKIP_FRAMES));
    type.version = version;
    type.nestMembers = null;
    type.methods.removeIf(
        method ->
            !method.name.matches("<.*|tangle") || (method.access & Opcodes.ACC_SYNTHETIC) != 0);
    ClassWriter writer = new ClassWriter(0);
    type.accept(writer);
    return writer.toByteArray();
  }

  private class Scripted implements Gate {
    private final LoopSite site;
    private final ToIntBiFunction<LoopSite, LiveValues> script;

    Scripted(LoopSite site, ToIntBiFunction<LoopSite, LiveValues> script) {
      this.site = site;
      this.script = script;
    }

    @Override
    public boolean wants(long span, boolean holding) {
      return seen.add(site.flow().method().name + " span " + span);
    }

    @Override
    public int enter(LoopEntry entry, LiveValues values, Rule rule, Scope scope) {
      return script.applyAsInt(site, values);
    }

    @Override
    public void verified(LoopEntry entry, int exit, LiveValues values) {
      List<Long> outs = new ArrayList<>();
      site.boundary().exits().get(exit).outs().forEach(out -> outs.add(values.bits(out.index())));
      seen.add("left by " + exit + " with " + outs);
    }
  }
}
