package dev.updraft.weaving.rewrite;

import static dev.updraft.weaving.rewrite.WovenProgram.marking;
import static fixtures.Kernels.N;
import static fixtures.Tensors.STEPS;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.updraft.config.ConfigException;
import fixtures.Tensors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HostLoopCallsTest {
  private final WovenProgram program = new WovenProgram();

  @BeforeEach
  void attach() throws ConfigException {
    program.attach(marking("Kernels#sweep"));
  }

  @AfterEach
  void detach() {
    program.close();
  }

  /** The array that the loop does not touch travels once each way. */
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void onlyTheArrayBehindAVirtualGetterIsDownloaded(boolean throughAView) {
    program.runsLikePlain(Tensors.class, "throughAGetter", throughAView);
    program.assertMoved(2 * N, (STEPS + 1) * N);
  }

  @Test
  void onlyWhatTheCalleesWriteIsUploadedAgain() {
    program.runsLikePlain(Tensors.class, "throughASetterAndALambda");
    program.assertMoved((2 + STEPS) * N, (1 + 2 * STEPS) * N);
  }

  @Test
  void argumentsAndStaticFieldsAreFollowed() {
    program.runsLikePlain(Tensors.class, "throughArguments");
    program.assertMoved((2 + STEPS) * N, (1 + 2 * STEPS) * N);
  }

  @ParameterizedTest
  @ValueSource(strings = {"choice", "store", "row", "reflection"})
  void eachReceiverSeesCurrentElements(String hiding) {
    program.runsLikePlain(Tensors.class, "withChangingReceivers", hiding);
    assertEquals(24, program.launches.size());
  }

  @Test
  void soDoesACalleeWhoseFieldTheLoopChanges() {
    program.runsLikePlain(Tensors.class, "withAFieldThatTheLoopChanges");
    assertEquals(2, program.launches.size());
  }
}
