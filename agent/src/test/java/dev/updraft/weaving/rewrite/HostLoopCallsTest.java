package dev.updraft.weaving.rewrite;

import static dev.updraft.weaving.rewrite.WovenProgram.marking;
import static fixtures.Kernels.N;
import static fixtures.Tensors.STEPS;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.updraft.config.ConfigException;
import fixtures.Tensors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class HostLoopCallsTest {
  private static final String SWEEP = marking("Kernels#sweep");

  private final WovenProgram program = new WovenProgram();

  @AfterEach
  void detach() {
    program.close();
  }

  /** The array that the loop does not touch travels once each way. */
  @ParameterizedTest
  @CsvSource({"false, always", "true, always", "false, profitable", "true, profitable"})
  void onlyTheArrayBehindAVirtualGetterIsDownloaded(boolean throughAView, String when)
      throws ConfigException {
    program.attach(SWEEP.replace("always", when));
    program.runsLikePlain(Tensors.class, "throughAGetter", throughAView);
    program.assertMoved(2 * N, (STEPS + 1) * N);
  }

  @Test
  void onlyWhatTheCalleesWriteIsUploadedAgain() throws ConfigException {
    program.attach(SWEEP).runsLikePlain(Tensors.class, "throughASetterAndALambda");
    program.assertMoved((2 + STEPS) * N, (1 + 2 * STEPS) * N);
  }

  @Test
  void argumentsAndStaticFieldsAreFollowed() throws ConfigException {
    program.attach(SWEEP).runsLikePlain(Tensors.class, "throughArguments");
    program.assertMoved((2 + STEPS) * N, (1 + 2 * STEPS) * N);
  }

  @ParameterizedTest
  @ValueSource(strings = {"choice", "store", "row", "reflection"})
  void eachReceiverSeesCurrentElements(String hiding) throws ConfigException {
    program.attach(SWEEP).runsLikePlain(Tensors.class, "withChangingReceivers", hiding);
    assertEquals(24, program.launches.size());
  }

  @Test
  void soDoesACalleeWhoseFieldTheLoopChanges() throws ConfigException {
    program.attach(SWEEP).runsLikePlain(Tensors.class, "withAFieldThatTheLoopChanges");
    assertEquals(2, program.launches.size());
  }
}
