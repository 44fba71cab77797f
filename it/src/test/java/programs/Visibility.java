package programs;

/** Prints which of the named classes it can find, and whether it may use the JDK's internals. */
public final class Visibility {
  private Visibility() {}

  public static void main(String[] names) {
    for (String name : names) {
      System.out.println(ClassLoader.getSystemResource(name.replace('.', '/') + ".class") != null);
    }
    Module base = Object.class.getModule();
    Module own = Visibility.class.getModule();
    System.out.println(base.getPackages().stream().filter(p -> base.isExported(p, own)).count());
    System.out.println(base.getPackages().stream().filter(p -> base.isOpen(p, own)).count());
  }
}
