package dev.updraft.weaving.rewrite;

import static dev.updraft.weaving.rewrite.WovenProgram.marking;
import static fixtures.Kernels.N;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.updraft.config.ConfigException;
import dev.updraft.residency.DeviceLostError;
import fixtures.Readers;
import fixtures.Regions;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class WovenRegionTest {
  private static final String SWEEP = marking("Kernels#sweep");

  private final WovenProgram program = new WovenProgram();

  @AfterEach
  void detach() {
    program.close();
  }

  @Test
  void aDirectCallerKeepsItsArraysOnTheDevice() throws ConfigException {
    program.attach(SWEEP).runsLikePlain(Regions.class, "swapping");
    assertEquals(20, program.launches.size());
    program.assertMoved(N, 2 * N);
  }

  @Test
  void soDoesOneThatCallsThroughAnInterface() throws ConfigException {
    program
        .attach(marking("Regions.Sweeping#apply"))
        .runsLikePlain(Regions.class, "throughAnInterface");
    program.assertMoved(N, N);
  }

  @Test
  void theHostMovesOnlyTheElementsThatItTouches() throws ConfigException {
    program.attach(SWEEP).runsLikePlain(Regions.class, "sourceAndProbe");
    program.assertMovedOnceAndAFew();
  }

  @Test
  void helpersAndLambdasAreSeenInto() throws ConfigException {
    program.attach(SWEEP).runsLikePlain(Regions.class, "helpers");
    program.assertMovedOnceAndAFew();
  }

  @Test
  void loopsInTheCalleesOfAMarkedMethodAreOffloaded() throws ConfigException {
    program.attach(marking("Regions#callees")).runsLikePlain(Regions.class, "callees");
    assertEquals(4, program.launches.size());
    program.assertMoved(N, N);
  }

  @Test
  void aCalleeRunsAsItAlwaysDidOutsideARegion() throws ConfigException {
    program.attach(marking("Regions#callees")).call(Regions.class, "callees");
    program.launches.clear();
    program.runsLikePlain(Regions.class, "swapping");
    assertEquals(0, program.launches.size());
  }

  @Test
  void aCalleeIsOffloadedOnTheCallThatInitialisesItsClass() throws ConfigException {
    program
        .attach(marking("Regions#calleeWithInitialiser"))
        .runsLikePlain(Regions.class, "calleeWithInitialiser");
    assertEquals(2, program.launches.size());
  }

  @Test
  void arraysThatAreBornAndDieInARegionNeverTravel() throws ConfigException {
    program.attach(marking("Regions#temporaries")).runsLikePlain(Regions.class, "temporaries");
    assertEquals(4, program.launches.size());
    program.assertMoved(0, N);
  }

  @Test
  void ofAnArrayForEachStepOnlyThoseTravelThatAreUsedLater() throws ConfigException {
    program
        .attach(marking("Regions#anArrayForEachStep"))
        .runsLikePlain(Regions.class, "anArrayForEachStep");
    assertEquals(40, program.launches.size());
    program.assertMoved(N, 2 * N);
  }

  @Test
  void norDoTheirRows() throws ConfigException {
    program.attach(SWEEP).runsLikePlain(Regions.class, "temporaryMatrix");
    program.assertMoved(0, 1);
  }

  @Test
  void copiesAndFillsRunOnTheDevice() throws ConfigException {
    program.attach(SWEEP).runsLikePlain(Regions.class, "bulk");
    program.assertMoved(N, N);
  }

  @Test
  void theClockAndTheStandardStreamsDoNotEndResidency() throws ConfigException {
    program.attach(SWEEP).runsLikePlain(Regions.class, "clockAndPrinting");
    program.assertMoved(N, N);
  }

  @Test
  void aLongHostLoopTakesOnlyTheArraysThatItTouches() throws ConfigException {
    program.attach(SWEEP).runsLikePlain(Regions.class, "longHostLoop");
    program.assertMoved(2 * N, 4 * N);
  }

  @ParameterizedTest
  @ValueSource(strings = {"Kernels#sweep", "Helpers#twice"})
  void aLongLoopIsOffloadedAtOnceAfterManyShortOnes(String marked) throws ConfigException {
    program.attach(marking(marked).replace("always", "profitable"));
    program.runsLikePlain(Regions.class, "smallThenLarge");
    assertEquals(2, program.launches.size());
  }

  @Test
  void aDeviceThatIsLostInsideASynchronizedBlockIsAnError() throws ConfigException {
    program.gates =
        site -> {
          program.sweeps.loseDevice();
          return WovenProgram.SHUT;
        };
    program.attach(marking("Regions#locked"));
    assertThrows(DeviceLostError.class, () -> program.call(Regions.class, "locked"));
  }

  @Test
  void theLogNamesTheCallThatCouldNotBeSeenInto() throws ConfigException {
    program.attach(SWEEP).runsLikePlain(Readers.class, "reflection");
    String why = program.reasonsForDownloads().get(0);
    assertTrue(
        why.contains("java.lang.reflect.Array#getInt") && why.contains("private-state"), why);
  }

  static Stream<Arguments> readers() {
    return Stream.of(Readers.class.getDeclaredMethods())
        .filter(method -> !Modifier.isPrivate(method.getModifiers()) && !method.isSynthetic())
        .map(Method::getName)
        .sorted()
        .flatMap(
            name ->
                Stream.of(Arguments.of(name, "Kernels#sweep"), Arguments.of(name, "Readers#*")));
  }

  @ParameterizedTest(name = "{0} with {1} marked")
  @MethodSource("readers")
  void theProgramNeverSeesAStaleElement(String reader, String marked) throws ConfigException {
    program.attach(marking(marked)).runsLikePlain(Readers.class, reader);
    assertFalse(program.launches.isEmpty());
  }
}
