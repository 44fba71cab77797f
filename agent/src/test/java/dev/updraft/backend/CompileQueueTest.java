package dev.updraft.backend;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Which sources reach a compiler together. The compiler here only records them. */
class CompileQueueTest implements KernelCompiler {
  private final List<String> programs = new ArrayList<>();
  private final CompileQueue queue = new CompileQueue(this, "head;", kernel -> {});

  @Test
  void sourcesWithOnePreambleAreJoinedAndTheirNamesKeptApart() {
    List<CompileQueue.Built> built =
        queue.compile(
            List.of("exact head; java_f k", "fast head; k", "exact head; OUTLINED int g( k"), "k");
    assertEquals(
        List.of("exact head; java_f_of0 k_of0\n OUTLINED int g_of1( k_of1\n", "fast head; k"),
        programs);
    assertEquals(
        List.of("k_of0", "k", "k_of1"), built.stream().map(CompileQueue.Built::name).toList());
  }

  @Test
  void aProgramHasAtMostTenKernelsAndALongOneGoesAlone() {
    queue.compile(IntStream.range(0, 25).mapToObj(i -> "head; k " + i).toList(), "k");
    assertEquals(3, programs.size());
    queue.compile(List.of("head; k" + " ".repeat(70_000), "head; k"), "k");
    assertEquals(5, programs.size());
  }

  @Test
  void aKernelThatDoesNotCompileIsFoundByCompilingEachAlone() {
    DeviceException failure =
        assertThrows(
            DeviceException.class, () -> queue.compile(List.of("head; k", "head; wrong k"), "k"));
    assertEquals("head; wrong k", failure.getMessage());
    assertEquals(List.of("head; k", "head; wrong k"), programs.subList(1, programs.size()));
  }

  @Override
  public Compiled fromSource(String source, String entry) {
    programs.add(source);
    if (source.contains("wrong")) {
      throw new DeviceException(source);
    }
    return new Compiled(programs.size(), 0);
  }

  @Override
  public boolean takesSeveralKernels() {
    return true;
  }

  @Override
  public Compiled sibling(Compiled compiled, String entry) {
    return new Compiled(compiled.program(), 1);
  }

  @Override
  public String fingerprint() {
    return "";
  }

  @Override
  public String complete(String source, String entry) {
    return source;
  }

  @Override
  public Optional<Compiled> fromBinary(byte[] binary, String entry) {
    return Optional.empty();
  }

  @Override
  public Optional<byte[]> binary(Compiled compiled) {
    return Optional.empty();
  }

  @Override
  public void release(Compiled compiled) {}
}
