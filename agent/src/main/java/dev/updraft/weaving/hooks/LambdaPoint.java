package dev.updraft.weaving.hooks;

/**
 * Where a woven method creates a lambda. Rewriting the method's class gives the lambda a new class,
 * so what has been learnt of the streams that call it is kept here.
 */
public final class LambdaPoint extends HookPoint {
  final StreamGates gates;

  public LambdaPoint(String site) {
    super(site);
    this.gates = new StreamGates(site);
  }
}
