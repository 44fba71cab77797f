package dev.updraft.it;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.updraft.it.harness.Backend;
import dev.updraft.it.harness.Jvm;
import dev.updraft.it.harness.JvmTest;
import dev.updraft.it.harness.OpenClLayer;
import dev.updraft.it.harness.Run;
import dev.updraft.it.harness.Running;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import programs.Demands;
import programs.DeviceFaults;
import programs.Stages;

/** Drivers that behave otherwise than the installed one, made of it by an OpenCL layer. */
@EnabledOnOs(OS.LINUX)
class DriversIT extends JvmTest {
  private static final String DEMANDS =
      marking(Demands.class, "rowSums", "norms", "reverse", "histogram", "hashes", "sumOfRoots");
  private static final String STAGES = marking(Stages.class, "round");

  /** Bits of {@code CL_DEVICE_SINGLE_FP_CONFIG}. */
  private static final int DENORMALS = 1;

  private static final int INFINITIES_AND_NEAREST = 6;

  private static OpenClLayer layer;

  @BeforeAll
  static void compileLayer(@TempDir Path shared) throws IOException {
    layer = OpenClLayer.compile(shared);
  }

  @ParameterizedTest
  @EnumSource(names = {"OPENCL", "TORNADO"})
  void aKernelThatEndsAbnormallyIsNoticedThroughItsEvent(Backend backend) throws IOException {
    stages(backend, "kernel-aborts", 1).runLikePlain().said(DeviceFaults.INJECTED);
    // The seventh is queued, and others follow it before anything waits.
    stages(backend, "kernel-aborts", 7).runLikePlain().said(DeviceFaults.INJECTED);
  }

  @ParameterizedTest
  @EnumSource(names = {"OPENCL", "TORNADO"})
  void aCopyThatFailsIsNoticed(Backend backend) throws IOException {
    for (String trait : List.of("upload-refused", "upload-aborts", "download-refused")) {
      stages(backend, trait, 1).runLikePlain().said(DeviceFaults.INJECTED, "updraft: warning");
    }
  }

  @Test
  void optionsThatADriverAddsReachNeitherResultsNorTheCache() throws IOException {
    Jvm jvm = demands("none", 0, "floats").environment("UPDRAFT_CACHE", folder + "/cache");
    Run relaxed = jvm.environment("DRIVER_OPTIONS", "-cl-fast-relaxed-math").runLikePlain();
    assertEquals(List.of(), sitesOnDevice(relaxed.said("as Java does")));
    Run clean = jvm.environment("DRIVER_OPTIONS", "").runLikePlain();
    assertEquals(List.of("reverse", "norms"), sitesOnDevice(clean));
    assertEquals(List.of("false"), clean.log().of("compile").values("cached"));
  }

  @Test
  void aKnownVariableOfADriverIsNamedInTheWarning() throws IOException {
    demands("none", 0, "floats")
        .environment("POCL_EXTRA_BUILD_FLAGS", "-cl-finite-math-only")
        .environment("DRIVER_OPTIONS", "-cl-finite-math-only")
        .runLikePlain()
        .said("as Java does", "POCL_EXTRA_BUILD_FLAGS");
  }

  @Test
  @EnabledIfEnvironmentVariable(
      named = "INTEL_OPENCL_HOME",
      matches = ".+",
      disabledReason = "needs Intel's CPU runtime (conda-forge: intel-opencl-rt)")
  void intelsCompilerKeepsTheOrderOfASum() throws IOException {
    String home = System.getenv("INTEL_OPENCL_HOME");
    Run run =
        program(Demands.class, "sumOfRoots")
            .offloading(Backend.OPENCL, DEMANDS)
            .environment("OCL_ICD_VENDORS", home + "/etc/OpenCL/vendors")
            .environment("LD_LIBRARY_PATH", home + "/lib/intel-ocl-cpu:" + home + "/lib")
            .runLikePlain();
    assertEquals(List.of("sumOfRoots"), sitesOnDevice(run));
  }

  @Test
  void floatsNeedNoPromiseOfRoundedDivision() throws IOException {
    Run run = demands("floats", DENORMALS | INFINITIES_AND_NEAREST, "floats").runLikePlain();
    assertEquals(List.of("reverse", "norms"), sitesOnDevice(run));
  }

  @Test
  void aDeviceWithoutDenormalsMayStillMoveFloats() throws IOException {
    Run run = demands("floats", INFINITIES_AND_NEAREST, "floats").runLikePlain();
    assertEquals(List.of("reverse"), sitesOnDevice(run.said("does not round floats")));
  }

  @Test
  void aLoopThatAddsLongsAtomicallyNeedsTheExtension() throws IOException {
    Run run = demands("no-long-atomics", 0, "histogram").runLikePlain();
    assertEquals(List.of(), sitesOnDevice(run.said("has no atomic addition of longs")));
  }

  @ParameterizedTest
  @CsvSource({"kernel-group, 128", "kernel-group, 1", "local-memory, 1024"})
  void aScheduleKeepsWithinTheLimitsOfTheDeviceAndOfItsKernel(String trait, int limit)
      throws IOException {
    Run run = demands(trait, limit, "rowSums").runLikePlain();
    assertEquals(List.of("rowSums"), sitesOnDevice(run));
    assertEquals("", run.err());
  }

  @Test
  void aDeviceThatFailsAQueryHidesNoOther() throws IOException {
    Jvm jvm = demands("first-device-fails", 0, "rowSums");
    Run run = jvm.environment("POCL_DEVICES", "basic pthread").runLikePlain();
    assertEquals(List.of("rowSums"), sitesOnDevice(run));
  }

  @Test
  void aGpuThatMayBeResetGetsALongLoopAsSeveralKernels() throws IOException {
    Run run = demands("gpu", 1 << 30, "hashes", 20_000, 20_000).runLikePlain();
    assertEquals(List.of("hashes"), sitesOnDevice(run));
    assertTrue(kernelsOfLoops(run) > 2, run::toString);
  }

  @Test
  void aGpuThatMayBeResetGetsNoLoopWhoseIterationsAreLong() throws IOException {
    Run run = demands("gpu", 1 << 30, "hashes", 4, 50_000_000).runLikePlain();
    assertEquals(List.of(), sitesOnDevice(run.said("exceed the time")));
  }

  @Test
  void twoJvmsOnOneGpuEachCountOnHalfOfTheDefaultMemory() throws IOException {
    int megabyte = 1 << 20;
    Jvm jvm =
        demands("gpu", 2 * megabyte, "hashes", megabyte / Integer.BYTES, 1)
            .environment("UPDRAFT_CACHE", folder + "/cache");
    Running first = jvm.start();
    first.ask("");
    // The array takes half of the device, so it now has to run in chunks.
    assertTrue(kernelsOfLoops(jvm.run()) > 1);
    assertEquals(1, kernelsOfLoops(first.finish()));
    assertEquals(1, kernelsOfLoops(jvm.run()));
  }

  private static long kernelsOfLoops(Run run) {
    return run.succeeded().err().lines().filter("a kernel of a loop"::equals).count();
  }

  private Jvm stages(Backend backend, String trait, int number) throws IOException {
    return layered(program(Stages.class), trait, number).offloading(backend, STAGES);
  }

  private Jvm demands(String trait, int number, Object... arguments) throws IOException {
    return layered(program(Demands.class, arguments), trait, number)
        .offloading(Backend.OPENCL, DEMANDS);
  }

  private static Jvm layered(Jvm jvm, String trait, int number) {
    layer.environment(trait, number).forEach(jvm::environment);
    return jvm.flags("-XX:TieredStopAtLevel=1");
  }

  private static List<String> sitesOnDevice(Run run) throws IOException {
    return run.log().of("launch").where("backend", "opencl").values("site").stream()
        .map(site -> site.replaceAll(".*#(\\w+).*", "$1"))
        .toList();
  }
}
