package dev.updraft.weaving.hooks;

/** Where a variable that the config names gets its value. */
public final class VariablePoint extends HookPoint {
  /** Stands for what the method returns. */
  public static final String RESULT = "return";

  final String name;

  public VariablePoint(String site, String name) {
    super(site);
    this.name = name;
  }
}
