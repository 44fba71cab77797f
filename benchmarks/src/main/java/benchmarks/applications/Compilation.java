package benchmarks.applications;

import static java.nio.charset.StandardCharsets.UTF_8;

import benchmarks.workloads.Workload;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.JarURLConnection;
import java.net.URL;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.jar.JarFile;
import java.util.zip.ZipEntry;
import org.eclipse.jdt.core.compiler.CharOperation;
import org.eclipse.jdt.internal.compiler.ClassFile;
import org.eclipse.jdt.internal.compiler.CompilationResult;
import org.eclipse.jdt.internal.compiler.Compiler;
import org.eclipse.jdt.internal.compiler.DefaultErrorHandlingPolicies;
import org.eclipse.jdt.internal.compiler.batch.CompilationUnit;
import org.eclipse.jdt.internal.compiler.classfmt.ClassFileReader;
import org.eclipse.jdt.internal.compiler.classfmt.ClassFormatException;
import org.eclipse.jdt.internal.compiler.env.INameEnvironment;
import org.eclipse.jdt.internal.compiler.env.NameEnvironmentAnswer;
import org.eclipse.jdt.internal.compiler.impl.CompilerOptions;
import org.eclipse.jdt.internal.compiler.problem.DefaultProblemFactory;
import org.jspecify.annotations.Nullable;

/** Eclipse's compiler compiles the sources of Commons Math, or a share of them, in memory. */
final class Compilation implements Workload {
  private static final String ROOT = "org/apache/commons/math3/";

  private final List<CompilationUnit> units = new ArrayList<>();
  private final Map<String, byte[]> classFiles = new TreeMap<>();

  Compilation(double scale) {
    URL source = ClassLoader.getSystemResource(ROOT + "Field.java");
    try {
      JarFile jar = ((JarURLConnection) source.openConnection()).getJarFile();
      List<String> names =
          jar.stream()
              .map(ZipEntry::getName)
              .filter(name -> name.startsWith(ROOT) && name.endsWith(".java"))
              .sorted()
              .toList();
      for (String name : names.subList(0, (int) Math.ceil(names.size() * Math.min(1, scale)))) {
        try (InputStream in = jar.getInputStream(jar.getEntry(name))) {
          char[] text = new String(in.readAllBytes(), UTF_8).toCharArray();
          units.add(new CompilationUnit(text, name, UTF_8.name()));
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public String size() {
    return units.size() + " files";
  }

  @Override
  public void plain() {
    CompilerOptions options =
        new CompilerOptions(
            Map.of(
                CompilerOptions.OPTION_Source, CompilerOptions.VERSION_1_8,
                CompilerOptions.OPTION_Compliance, CompilerOptions.VERSION_1_8,
                CompilerOptions.OPTION_TargetPlatform, CompilerOptions.VERSION_1_8));
    new Compiler(
            new ClassPath(),
            DefaultErrorHandlingPolicies.proceedWithAllProblems(),
            options,
            this::keep,
            new DefaultProblemFactory(Locale.ROOT))
        .compile(units.toArray(CompilationUnit[]::new));
  }

  @Override
  public List<Object> results() {
    return List.copyOf(classFiles.values());
  }

  private void keep(CompilationResult result) {
    if (result.hasErrors()) {
      throw new IllegalStateException(new String(result.fileName) + ": " + result.getErrors()[0]);
    }
    for (ClassFile file : result.getClassFiles()) {
      classFiles.put(new String(file.fileName()), file.getBytes());
    }
  }

  /** Finds the JDK's classes, and those of Commons Math that are not being compiled. */
  private static final class ClassPath implements INameEnvironment {
    @Override
    public @Nullable NameEnvironmentAnswer findType(char[][] name) {
      String path = new String(CharOperation.concatWith(name, '/')) + ".class";
      try (InputStream in = ClassLoader.getSystemResourceAsStream(path)) {
        return in == null ? null : new NameEnvironmentAnswer(ClassFileReader.read(in, path), null);
      } catch (IOException | ClassFormatException e) {
        throw new IllegalStateException(path, e);
      }
    }

    @Override
    public @Nullable NameEnvironmentAnswer findType(char[] type, char[][] packageName) {
      return findType(CharOperation.arrayConcat(packageName, type));
    }

    @Override
    public boolean isPackage(char @Nullable [][] parent, char[] name) {
      // A class loader cannot list packages, but these sources follow the naming convention.
      return Character.isLowerCase(name[0]) && !new String(name).equals("package-info");
    }

    @Override
    public void cleanup() {
      // It holds nothing open.
    }
  }
}
