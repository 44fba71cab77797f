package dev.updraft.weaving.rewrite;

import static dev.updraft.weaving.rewrite.WovenProgram.marking;
import static fixtures.Exchanges.PART;
import static fixtures.Kernels.N;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.updraft.config.ConfigException;
import fixtures.Exchanges;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class JdkCallsTest {
  private final WovenProgram program = new WovenProgram();

  @BeforeEach
  void attach() throws ConfigException {
    program.attach(marking("Kernels#sweep"));
  }

  @AfterEach
  void detach() {
    program.close();
  }

  /** One array is replaced in two parts. The other is replaced twice, and never downloaded. */
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aBulkGetReplacesItsRangeWithoutADownload(boolean direct) {
    program.runsLikePlain(Exchanges.class, "everyGet", direct);
    program.assertMoved(3 * N + 2 * PART, N);
  }

  /** Making the second array is an unknown call, and so is clearing the buffer. */
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aBulkPutDownloadsOnlyItsRange(boolean direct) {
    program.runsLikePlain(Exchanges.class, "everyPut", direct);
    program.assertMoved(2 * N, 3 * N + 2 * PART);
  }

  @ParameterizedTest
  @CsvSource({"wrappedArrays, 5", "intoANewArray, 2", "failingGets, 5"})
  void aBulkCopyNeitherMeetsNorLeavesStaleElements(String scenario, int launches) {
    program.runsLikePlain(Exchanges.class, scenario);
    assertEquals(launches, program.launches.size());
  }

  @ParameterizedTest
  @CsvSource({"false, 1", "true, 8"})
  void aReadOnlyViewIsAsHarmlessAsTheListBehindIt(boolean overOwnList, int roundTrips) {
    program.runsLikePlain(Exchanges.class, "readOnlyView", overOwnList);
    assertEquals(8, program.launches.size());
    program.assertMoved(roundTrips * N, roundTrips * N);
  }

  @Test
  void plainCollectionsAndGeneratorsDoNotEndResidency() {
    program.runsLikePlain(Exchanges.class, "collections");
    assertEquals(4, program.launches.size());
    program.assertMoved(N, N);
  }
}
