package dev.updraft.it.fuzz;

import dev.updraft.it.fuzz.Bench.Result;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.LongPredicate;
import java.util.stream.LongStream;

/** Runs a long campaign from the command line. */
public final class Fuzz {
  private static final String USAGE =
      """
      Usage: Fuzz AGENT_JAR OPTIONS FIRST_SEED PROGRAMS FOLDER [MOST_TO_SHRINK]
      OPTIONS are the agent's, such as backend=opencl,device-memory=64k.
      With when=profitable, loops are placed by a clock that jumps at random.
      Each program that fails is written to FOLDER; the first 3 are shrunk.
      -Dstress=true gives small loops a GPU's schedules, and reverses chunks on threads.
      -Devery=N takes only every Nth seed from the first, which selects one kind of program.
      -Dcompiler= is JAVAC, JAVAC_WITHOUT_DEBUG, or ECJ with its jar on the class path.\
      """;
  private static final int PER_JVM = Integer.getInteger("batch", 500);

  private Fuzz() {}

  public static void main(String[] arguments) throws IOException {
    if (arguments.length < 5) {
      System.err.println(USAGE);
      System.exit(2);
    }
    Path java = Path.of(System.getProperty("java.home"), "bin", "java");
    Path folder = Files.createDirectories(Path.of(arguments[4]));
    Compiler compiler = Compiler.valueOf(System.getProperty("compiler", "JAVAC"));
    Path agent = Path.of(arguments[0]).toAbsolutePath();
    Bench bench =
        new Bench(compiler, java, agent, arguments[1], Boolean.getBoolean("stress"), folder);
    long first = Long.parseLong(arguments[2]);
    long every = Integer.getInteger("every", 1);
    long end = first + every * Long.parseLong(arguments[3]);
    int toShrink = arguments.length > 5 ? Integer.parseInt(arguments[5]) : 3;
    Tally tally = new Tally();
    int failures = 0;
    for (long from = first; from < end; from += every * PER_JVM) {
      List<Result> results =
          bench.run(programs(from, Math.min(end, from + every * PER_JVM), every), tally);
      System.out.println(tally);
      for (Result result : results) {
        if (result.differs() || result.error() != null) {
          Path file = folder.resolve("seed-" + result.program().seed() + ".txt");
          Files.writeString(file, result.report());
          if (failures++ < toShrink && result.differs()) {
            Files.writeString(file, shrunk(bench, result).report());
          }
          System.out.println("FAILED " + file);
        }
      }
    }
    System.exit(failures == 0 ? 0 : 1);
  }

  static List<Program> programs(long firstSeed, long end) {
    return programs(firstSeed, end, 1);
  }

  static List<Program> programs(long firstSeed, long end, long every) {
    return LongStream.iterate(firstSeed, seed -> seed < end, seed -> seed + every)
        .mapToObj(seed -> Program.of(seed, Program.LONGEST))
        .toList();
  }

  /** The first programs whose seeds are of some kind. */
  static List<Program> first(int programs, LongPredicate seeds) {
    return LongStream.iterate(0, seed -> seed + 1)
        .filter(seeds)
        .limit(programs)
        .mapToObj(seed -> Program.of(seed, Program.LONGEST))
        .toList();
  }

  static Result shrunk(Bench bench, Result failure) throws IOException {
    return Shrinker.shrink(programs -> bench.run(programs, new Tally()), failure);
  }
}
