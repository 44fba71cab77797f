package dev.updraft.it;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.updraft.it.harness.Backend;
import dev.updraft.it.harness.Events;
import dev.updraft.it.harness.Jvm;
import dev.updraft.it.harness.JvmTest;
import dev.updraft.it.harness.Project;
import dev.updraft.it.harness.Run;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.jar.Attributes;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.objectweb.asm.ClassReader;
import programs.DeviceFaults;
import programs.Heat;
import programs.Scale;
import programs.Stages;
import programs.Traps;

/** Whatever goes wrong with a device costs one warning, and never a wrong result. */
class DeviceFaultIT extends JvmTest {
  private static final String CONFIG = marking(Stages.class, "round");
  private static final String LOST = "DeviceLostError";

  @ParameterizedTest
  @ValueSource(
      strings = {"compile:1", "allocate:2", "pin:1", "write:3", "zero:1", "launch:7", "read:1"})
  void aCallThatFailsOnceIsOneWarning(String fault) throws IOException {
    Run run = stages(Backend.OPENCL, fault).runLikePlain().said(DeviceFaults.INJECTED);
    assertTrue(warnings(run).size() <= 1, run::toString);
  }

  @ParameterizedTest
  @EnumSource(names = {"OPENCL", "TORNADO"})
  void aDeviceThatRunsNothingNeverAppearsInTheLog(Backend backend) throws IOException {
    Run run = stages(backend, "launch:1:lost").runLikePlain().said("the device broke");
    assertEquals(1, warnings(run).size(), run::toString);
    assertEquals(0, run.log().of("launch").where("backend", backend.word()).count());
  }

  @ParameterizedTest
  @ValueSource(strings = {"launch:2:lost", "launch:7:lost", "finish:3:lost"})
  void aDeviceThatIsLostWhileTheHostHasTheInputsIsOneWarning(String fault) throws IOException {
    Run run = stages(Backend.OPENCL, fault).runLikePlain().said(DeviceFaults.INJECTED);
    assertEquals(1, warnings(run).size(), run::toString);
  }

  @Test
  void launchesAreReplayedWithTheValuesThatTheyHad() throws IOException {
    Run run = heat().runLikePlain().said(DeviceFaults.INJECTED);
    assertTrue(onDevice(run).count() > 3, run::toString);
  }

  @Test
  void deferredLaunchesAreReplayedToo() throws IOException {
    Run run = heat().flags("-Dupdraft.deferred-commands=true").runLikePlain();
    assertTrue(onDevice(run.said(DeviceFaults.INJECTED)).count() > 3, run::toString);
  }

  @Test
  void aDeviceThatIsLostWithTheOnlyCopyNamesTheArraysAndEndsTheProgram() throws IOException {
    Run run = heat("looks").run().exited(1).said(LOST, "only current copy of");
    assertEquals("", run.out());
  }

  @Test
  void aDeviceWithoutDoublesGetsOnlyTheOtherLoops() throws IOException {
    List<String> sites = onDevice(stages(Backend.OPENCL, "doubles").runLikePlain()).values("site");
    assertEquals(3, sites.size(), sites::toString);
    assertFalse(sites.toString().contains("widen"), sites::toString);
  }

  @Test
  void aDeviceWithInexactFloatsGetsOnlyTheIntegerLoop() throws IOException {
    Run run = stages(Backend.OPENCL, "exactFloats").runLikePlain();
    List<String> sites = onDevice(run).values("site");
    assertTrue(sites.size() == 1 && sites.get(0).contains("count"), sites::toString);
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void noDriverIsOneWarningThatSaysWhatToInstall() throws IOException {
    Path none = Files.createDirectory(folder.resolve("vendors"));
    Run run = scale().environment("OCL_ICD_VENDORS", none.toString()).runLikePlain();
    assertEquals(1, warnings(run.said("install")).size(), run::toString);
    assertEquals(List.of("threads"), run.log().of("launch").values("backend"));
  }

  @Test
  void aKernelComesFromTheCacheUnlessItsEntryIsDamaged() throws IOException {
    Path cache = folder.resolve("cache");
    Jvm jvm = scale().environment("UPDRAFT_CACHE", cache.toString());
    assertEquals(List.of("false"), jvm.run().log().of("compile").values("cached"));
    assertEquals(List.of("true"), jvm.run().log().of("compile").values("cached"));
    try (Stream<Path> entries = Files.list(cache.resolve("kernels"))) {
      for (Path entry : entries.toList()) {
        byte[] bytes = Files.readAllBytes(entry);
        bytes[bytes.length / 2] ^= 1;
        Files.write(entry, bytes);
      }
    }
    Run run = jvm.runLikePlain();
    assertEquals(1, warnings(run.said("damaged")).size(), run::toString);
    assertEquals(1, onDevice(run).count());
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void aLogOnAFullDiskIsOneWarning() throws IOException {
    Path config = write("full.yaml", "log: /dev/full\n" + marking(Scale.class, "scale"));
    String agent = "-javaagent:" + Project.AGENT + "=" + config + ",backend=opencl,when=always";
    Run run = program(Scale.class).flags(agent).run().succeeded();
    assertEquals(program(Scale.class).run().out(), run.out());
    assertEquals(1, warnings(run.said("/dev/full")).size(), run::toString);
  }

  /** The interpreter leaves each check to a signal, where compiled code soon tests for itself. */
  @ParameterizedTest
  @EnumSource(names = {"OPENCL", "TORNADO"})
  void aDriverTakesNoSignalFromTheJvm(Backend backend) throws IOException {
    Run run =
        program(Traps.class)
            .flags("-XX:CompileCommand=quiet", "-XX:CompileCommand=exclude,programs.Traps::trap")
            .environment("UPDRAFT_CACHE", "off")
            .offloading(backend, marking(Traps.class, "square"))
            .runLikePlain();
    assertEquals(List.of(backend.word()), run.log().of("launch").values("backend"));
    assertEquals("", run.err());
  }

  /** Fails each call of the program in turn, which takes minutes. */
  @ParameterizedTest
  @ValueSource(strings = {"", ":lost"})
  @EnabledIfSystemProperty(named = "updraft.exhaustive", matches = "true")
  void everyCallMayFail(String lasting) throws IOException {
    String plain = program(Stages.class).run().succeeded().out();
    for (int call = 1; ; call++) {
      Run run = stages(Backend.OPENCL, "any:" + call + lasting).run();
      if (!run.err().contains(DeviceFaults.INJECTED)) {
        assertNotEquals(1, call);
        return;
      }
      String where = "call " + call + ": " + run;
      assertTrue(warnings(run).size() <= 1, where);
      if (run.status() == 0) {
        assertEquals(plain, run.out(), where);
      } else {
        assertTrue(run.err().contains(LOST) && plain.startsWith(run.out()), where);
        assertFalse(lasting.isEmpty(), where);
      }
    }
  }

  private Jvm scale() throws IOException {
    return program(Scale.class).offloading(Backend.OPENCL, marking(Scale.class, "scale"));
  }

  private Jvm stages(Backend backend, String fault) throws IOException {
    return failing(fault, Stages.class).offloading(backend, CONFIG);
  }

  private Jvm heat(String... arguments) throws IOException {
    return failing("launch:8:lost", Heat.class, arguments)
        .offloading(Backend.OPENCL, marking(Heat.class, "simulate"));
  }

  private Jvm failing(String fault, Class<?> main, String... arguments) throws IOException {
    Manifest manifest = new Manifest();
    manifest.getMainAttributes().put(Attributes.Name.MANIFEST_VERSION, "1.0");
    manifest.getMainAttributes().putValue("Premain-Class", DeviceFaults.class.getName());
    Path jar = folder.resolve("faults.jar");
    new JarOutputStream(Files.newOutputStream(jar), manifest).close();
    List<String> words = new ArrayList<>(List.of("-cp", classPath(main, ClassReader.class)));
    words.add(main.getName());
    words.addAll(List.of(arguments));
    return java(words.toArray())
        .flags("-XX:TieredStopAtLevel=1", "-javaagent:" + jar + "=" + fault);
  }

  private static Events onDevice(Run run) throws IOException {
    return run.log().of("launch").where("backend", "opencl");
  }

  private static List<String> warnings(Run run) {
    return run.err().lines().filter(line -> line.startsWith("updraft:")).toList();
  }
}
