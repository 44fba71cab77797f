package dev.updraft.tools.cli;

import dev.updraft.config.Config;
import dev.updraft.config.ConfigReader;
import dev.updraft.config.MethodPattern;
import dev.updraft.config.Rule;
import dev.updraft.ir.Pass;
import dev.updraft.log.Console;
import dev.updraft.tools.explain.Details;
import dev.updraft.tools.explain.Explainer;
import dev.updraft.tools.scan.ClassPath;
import dev.updraft.tools.scan.ClassWalk;
import dev.updraft.weaving.rewrite.Overrides;
import dev.updraft.weaving.rewrite.UnmatchedNames;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(name = "explain", description = "Says what becomes of each marked loop, without a run.")
final class ExplainCommand implements Callable<Integer> {
  @Mixin private final ClassPathOption classPath = new ClassPathOption();

  @Option(names = "--kernel", description = "Add the source of the kernels.")
  private boolean kernels;

  @Option(names = "--ir", description = "Add the IR after each pass.")
  private boolean ir;

  @Option(
      names = "--ir-after",
      paramLabel = "PASS",
      split = ",",
      description = "Add the IR after these passes only.")
  private List<String> passes = new ArrayList<>();

  @Spec private @Nullable CommandSpec spec;

  @Parameters(paramLabel = "CONFIG", description = "The config file.")
  private String options = "";

  @Override
  public Integer call() throws IOException {
    Details details = details();
    Config config = ConfigReader.ofThisProcess().read(options);
    List<MethodPattern> patterns = config.offload().stream().map(Rule::method).toList();
    config.warnings().forEach(warning -> Console.say("warning: " + warning));
    UnmatchedNames matches = new UnmatchedNames(patterns, config.offload());
    try (ClassPath path = classPath.open();
        Explainer explainer = new Explainer(path.entries(), config.when());
        PrintWriter out = Output.open()) {
      ClassWalk walk = new ClassWalk(path.entries(), Console::say);
      Overrides overrides = explainer.overrides(config);
      walk.visit(
          name ->
              patterns.stream().anyMatch(pattern -> pattern.mayMatchClass(name))
                  || overrides.extendsMarked(name),
          type -> {
            matches.see(type, overrides);
            explainer.explain(type, config, details, text -> out.println(Console.printable(text)));
            out.flush();
          });
      matches.unmatched(walk.names()).forEach(message -> Console.say("warning: " + message));
    }
    return 0;
  }

  private Details details() {
    Map<String, Pass> all = new LinkedHashMap<>();
    for (Pass pass : Pass.values()) {
      all.put(pass.label(), pass);
    }
    Set<Pass> chosen = new HashSet<>(ir ? all.values() : List.of());
    for (String name : passes) {
      Pass pass = all.get(name);
      if (pass == null) {
        throw new ParameterException(
            Objects.requireNonNull(spec).commandLine(),
            "There is no pass '"
                + name
                + "'. The passes are "
                + String.join(", ", all.keySet())
                + ".");
      }
      chosen.add(pass);
    }
    return new Details(kernels, chosen);
  }
}
