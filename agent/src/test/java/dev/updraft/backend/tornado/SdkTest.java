package dev.updraft.backend.tornado;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.updraft.backend.DeviceException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Folders that must be turned down before any code of theirs could run. */
class SdkTest {
  @TempDir Path home;

  @Test
  void aFolderWithoutAReleaseFileIsNamed() {
    assertRefused(25, home.toString(), "not a TornadoVM SDK");
  }

  @Test
  void noReleaseIsTurnedDownForItsNumber() throws IOException {
    for (String version : List.of("2.2.0", "4.0.1-jdk21", "5.1.0-jdk25", "6.0.0")) {
      install(version, "tornado-opencl");
      assertEquals(version, Sdk.at(home, 25).version());
    }
  }

  @Test
  void anOlderJdkIsNamedWithTheOneNeeded() throws IOException {
    install("5.2.0-jdk25", "tornado-opencl");
    assertRefused(17, "needs JDK 25", "is JDK 17");
  }

  @Test
  void otherBackEndsAreNotEnough() throws IOException {
    install("5.2.0-jdk25", "tornado-ptx");
    assertRefused(25, "neither the OpenCL nor the CUDA back end");
  }

  @Test
  void anSdkWithoutItsJarsLacksWhatTheAgentNeeds() throws IOException {
    install("5.2.0-jdk17", "tornado-opencl", "tornado-cuda");
    assertEquals(List.of(TornadoBackend.CUDA, TornadoBackend.OPENCL), Sdk.at(home, 17).flavors());
    String message =
        assertThrows(DeviceException.class, () -> Tornado.load(home, null)).getMessage();
    assertTrue(message.contains("lacks something that the agent needs"), message);
  }

  private void install(String version, String... libraries) throws IOException {
    for (String folder : List.of("etc", "lib", "share/java/tornado")) {
      Files.createDirectories(home.resolve(folder));
    }
    Files.writeString(home.resolve("etc/tornado.release"), "version=" + version + "\r\n");
    for (String library : libraries) {
      Files.writeString(home.resolve("lib").resolve(System.mapLibraryName(library)), "");
    }
  }

  private void assertRefused(int jdk, String... parts) {
    String message = assertThrows(DeviceException.class, () -> Sdk.at(home, jdk)).getMessage();
    for (String part : parts) {
      assertTrue(message.contains(part), message);
    }
  }
}
