package dev.updraft.weaving.rewrite;

import static dev.updraft.weaving.rewrite.WovenProgram.marking;
import static fixtures.Generator.STEPS;
import static fixtures.Kernels.N;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.updraft.config.ConfigException;
import fixtures.Generator;
import fixtures.State;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PromisesTest {
  private static final String PRIVATE = marking("State#step*\nprivate-state: true");

  private final WovenProgram program = new WovenProgram();

  @AfterEach
  void detach() {
    program.close();
  }

  @Test
  void privateStateStaysAcrossCallsAndThreads() throws ConfigException {
    program.attach(PRIVATE).call(State.class, "acrossThreads");
    program.assertMoved(N, N);
    program.runsLikePlain(State.class, "acrossThreads");
  }

  @Test
  void withoutTheKeyItTravelsOnEachCall() throws ConfigException {
    program.attach(marking("State#step")).runsLikePlain(State.class, "acrossThreads");
    program.assertMoved(4 * N, 4 * N);
  }

  @Test
  void theFeedbackSuggestsTheKeyWhereItWouldHold() throws ConfigException {
    program.attach("info: true\n" + marking("State#count", "State#stepGiven"));
    program.call(State.class, "givenFromOutside");
    assertEquals(
        List.of(
            "fixtures.State#count\n"
                + "  'private-state: true' would keep counts on the device between calls"),
        program.log.infos());
  }

  @Test
  void nestmatesAreGuarded() throws ConfigException {
    program.attach(PRIVATE).call(State.class, "throughANestmate");
    program.assertMoved(N + 1, 2);
    program.runsLikePlain(State.class, "throughANestmate");
  }

  @Test
  void aMatrixCanBePrivateState() throws ConfigException {
    program.attach(PRIVATE).call(State.class, "matrix");
    program.assertMoved(N, 1);
    program.runsLikePlain(State.class, "matrix");
  }

  @ParameterizedTest
  @ValueSource(strings = {"leaking", "leakingARowEarly", "givenFromOutside"})
  void anArrayThatOtherCodeCanReachIsHandledAsAnyOther(String scenario) throws ConfigException {
    program.attach(PRIVATE).runsLikePlain(State.class, scenario);
    assertTrue(program.launches.size() >= 3);
  }

  @Test
  void privateStateIsOffForAClassThatRanBeforeTheAttach() throws ConfigException {
    String plain = program.call(State.class, "acrossThreads");
    assertEquals(plain, program.attach(PRIVATE).call(State.class, "acrossThreads"));
    program.assertMoved(4 * N, 4 * N);
    assertTrue(program.log.warnings().get(0).startsWith("private-state is off"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "resident: [this.given]\ncreate: [scratch]",
        "resident: [given]\ncreate: [arg0]",
        "resident: ['fixtures.State#given']\ncreate: [arg0]"
      })
  void residentAndCreatedArraysStay(String keys) throws ConfigException {
    program.attach(marking("State#apply\n" + keys)).call(State.class, "weights");
    program.assertMoved(N, 3 * N);
    program.runsLikePlain(State.class, "weights");
  }

  /** Two arrays are read before they are written, and only the result is downloaded. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "state",
        "arg0",
        "state.layers, state.rows",
        "generator.memory.layers, arg1.rows",
        "'fixtures.Generator.Memory#layers', 'fixtures.Generator.Memory#rows'"
      })
  void allThatACreatedObjectReachesStaysButForTheResult(String names) throws ConfigException {
    program.attach(marking("Generator#step\ncreate: [" + names + "]"));
    program.call(Generator.class, "generate", "none");
    assertEquals(4 * STEPS, program.launches.size());
    program.assertMoved(2 * N, STEPS * N);
    program.runsLikePlain(Generator.class, "generate", "none");
  }

  @Test
  void theHolderOfAFieldMayBeInAFieldOfAnArgument() throws ConfigException {
    String names = "'fixtures.Generator.Memory#layers', 'fixtures.Generator.Memory#rows'";
    program.attach(marking("Generator#next\ncreate: [" + names + "]"));
    program.call(Generator.class, "generateByItself");
    program.assertMoved(2 * N, STEPS * N);
    program.runsLikePlain(Generator.class, "generateByItself");
  }

  @ParameterizedTest
  @ValueSource(strings = {"element", "loop", "stream", "reflection", "initialiser", "callback"})
  void theMarkedMethodMayUseACreatedObjectInAnyWay(String detour) throws ConfigException {
    program.attach(marking("Generator#step\ncreate: [state]"));
    program.runsLikePlain(Generator.class, "generate", detour);
    assertEquals((detour.equals("callback") ? 5 : 4) * STEPS, program.launches.size());
  }

  @Test
  void createdDataGoesFromTheHostToTheDeviceAndBack() throws ConfigException {
    program.attach(marking("Generator#step\ncreate: [state]"));
    program.sweeps.declineWhen(entry -> entry < 6 || entry % 5 == 0);
    program.runsLikePlain(Generator.class, "generate", "none");
    assertEquals(8, program.launches.size());
  }

  @Test
  void aCreatedObjectWithoutArraysIsAWarning() throws ConfigException {
    program.attach(marking("Generator#step\ncreate: [state.name]"));
    program.call(Generator.class, "generate", "none");
    assertEquals(
        List.of(
            "the declaration of state.name in fixtures.Generator#step is ignored: it reaches no"
                + " array of numbers"),
        program.log.warnings().stream().distinct().toList());
  }

  @Test
  void aNameThatStandsForNothingIsAWarning() throws ConfigException {
    program.attach(marking("State#apply\nresident: [wieghts]")).call(State.class, "weights");
    assertEquals(1, program.log.warnings().size());
    assertTrue(program.log.warnings().get(0).contains("'wieghts' is not a variable or a field"));
  }

  @Test
  void aLifetimeFollowsTheProgramsOwnMethods() throws ConfigException {
    String data =
        """
        data:
          - arrays: [fixtures.State#cells]
            enter: fixtures.State#<init>
            exit: fixtures.State#close
            update-host: [fixtures.State#save]
            update-device: [fixtures.State#load]
        """;
    program.attach(marking("State#step") + data).runsLikePlain(State.class, "lifetime");
    assertEquals(6, program.launches.size());
    program.assertMoved(2 * N, 2 * N);
  }
}
