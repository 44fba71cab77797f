package dev.updraft.backend;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.updraft.backend.tornado.Tornado;
import dev.updraft.codegen.operators.OperatorCheck;
import java.util.List;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;

@EnabledIfEnvironmentVariable(named = "TORNADOVM_HOME", matches = ".+")
class TornadoDeviceTest {
  @Nested
  class OnItsOpenClBackEnd extends DeviceContract {
    @Override
    protected List<AvailableDevice> offers(KernelCache cache) {
      return offersOf("OpenCL", cache);
    }
  }

  @Nested
  class OnItsCudaBackEnd extends DeviceContract {
    @Override
    protected List<AvailableDevice> offers(KernelCache cache) {
      return offersOf("CUDA", cache);
    }

    @Test
    void everyOperatorOfTheCudaDialectIsJavas() {
      assertEquals(List.of(), OperatorCheck.failures(device(), 2000, System.out));
    }
  }

  private static List<AvailableDevice> offersOf(String backEnd, KernelCache cache) {
    List<AvailableDevice> offers =
        Tornado.load(null, null).offers(cache).stream()
            .filter(offer -> offer.platform().startsWith(backEnd))
            .toList();
    assumeFalse(offers.isEmpty(), "this TornadoVM has no " + backEnd + " device");
    return offers;
  }
}
