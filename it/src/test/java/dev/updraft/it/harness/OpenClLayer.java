package dev.updraft.it.harness;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/** The library of {@code layer.c}, which changes how the installed OpenCL drivers behave. */
public record OpenClLayer(Path library) {
  /** Compiles it into a folder, or skips the test where that cannot be done. */
  public static OpenClLayer compile(Path folder) throws IOException {
    assumeTrue(
        Files.exists(Path.of("/usr/bin/cc")) && Files.exists(Path.of("/usr/include/CL/cl_layer.h")),
        "needs a C compiler and OpenCL's headers");
    Path source = folder.resolve("layer.c");
    Path library = folder.resolve("liblayer.so");
    try (InputStream in = OpenClLayer.class.getResourceAsStream("layer.c")) {
      Files.copy(in, source);
    }
    Process compiler =
        new ProcessBuilder("cc", "-w", "-shared", "-fPIC", "-o", library + "", source + "")
            .redirectErrorStream(true)
            .start();
    String output = new String(compiler.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
    assertEquals(0, compiler.onExit().join().exitValue(), output);
    return new OpenClLayer(library);
  }

  /** The variables that give a process's drivers one of the traits that the source lists. */
  public Map<String, String> environment(String trait, int number) {
    return Map.of(
        "OPENCL_LAYERS", library.toString(),
        "DRIVER_TRAIT", trait,
        "DRIVER_NUMBER", Integer.toString(number));
  }
}
