package dev.updraft.tools.cli;

import dev.updraft.config.Config;
import dev.updraft.config.ConfigReader;
import dev.updraft.config.MethodPattern;
import dev.updraft.config.Rule;
import dev.updraft.log.Console;
import dev.updraft.tools.explain.Explainer;
import dev.updraft.tools.scan.ClassPath;
import dev.updraft.tools.scan.ClassWalk;
import dev.updraft.weaving.rewrite.UnmatchedNames;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "explain", description = "Says what becomes of each marked loop, without a run.")
final class ExplainCommand implements Callable<Integer> {
  @Mixin private final ClassPathOption classPath = new ClassPathOption();

  @Option(names = "--kernel", description = "Add the source of the kernels.")
  private boolean kernels;

  @Parameters(paramLabel = "CONFIG", description = "The config file.")
  private String options = "";

  @Override
  public Integer call() throws IOException {
    Config config = ConfigReader.ofThisProcess().read(options);
    List<MethodPattern> patterns = config.offload().stream().map(Rule::method).toList();
    if (patterns.isEmpty()) {
      Console.say("warning: the config marks no method; list some under 'offload'");
    }
    UnmatchedNames matches = new UnmatchedNames(patterns);
    try (ClassPath path = classPath.open();
        Explainer explainer = new Explainer(path.entries());
        PrintWriter out = Output.open()) {
      ClassWalk walk = new ClassWalk(path.entries(), Console::say);
      walk.visit(
          name -> patterns.stream().anyMatch(pattern -> pattern.mayMatchClass(name)),
          type -> {
            matches.see(type);
            explainer.explain(type, config, kernels, text -> out.println(Console.printable(text)));
            out.flush();
          });
      matches.unmatched(walk.names()).forEach(message -> Console.say("warning: " + message));
    }
    return 0;
  }
}
