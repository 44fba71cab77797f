package programs;

import java.security.Permission;

/** Runs a loop, and then installs a security manager under which the JVM exits. */
@SuppressWarnings("removal")
public final class Restricted {
  private Restricted() {}

  /** Refuses all that an agent needs, whatever the policy grants. */
  public static final class Strict extends SecurityManager {
    @Override
    public void checkPermission(Permission permission) {
      String name = permission.getName();
      if (name.matches("createClassLoader|getProtectionDomain|writeFileDescriptor|manageProcess")
          || permission.getActions().contains("write")) {
        throw new SecurityException("refused: " + permission);
      }
    }
  }

  public static void main(String[] arguments) {
    Scale.main(arguments);
    System.setSecurityManager(arguments[0].equals("strict") ? new Strict() : new SecurityManager());
  }
}
