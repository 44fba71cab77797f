package dev.updraft.tools.cli;

import dev.updraft.startup.boot.JvmSetup;
import java.io.IOException;
import java.util.jar.Attributes;
import java.util.jar.JarFile;
import picocli.CommandLine.IVersionProvider;

/** The version in the jar's manifest. */
final class Version implements IVersionProvider {
  @Override
  public String[] getVersion() throws IOException {
    try (JarFile jar = new JarFile(JvmSetup.jar())) {
      Attributes manifest = jar.getManifest().getMainAttributes();
      return new String[] {"Updraft " + manifest.getValue(Attributes.Name.IMPLEMENTATION_VERSION)};
    }
  }
}
