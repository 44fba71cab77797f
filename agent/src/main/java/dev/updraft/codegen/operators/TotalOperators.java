package dev.updraft.codegen.operators;

/** The operators that would need a jump in bytecode. Kernels call them and the JIT inlines them. */
public final class TotalOperators {
  private TotalOperators() {}

  public static int div(int a, int b) {
    return b == 0 ? 0 : a / b;
  }

  public static int rem(int a, int b) {
    return b == 0 ? 0 : a % b;
  }

  public static int floorDiv(int a, int b) {
    return b == 0 ? 0 : Math.floorDiv(a, b);
  }

  public static int floorMod(int a, int b) {
    return b == 0 ? 0 : Math.floorMod(a, b);
  }

  public static long div(long a, long b) {
    return b == 0 ? 0 : a / b;
  }

  public static long rem(long a, long b) {
    return b == 0 ? 0 : a % b;
  }

  public static long floorDiv(long a, long b) {
    return b == 0 ? 0 : Math.floorDiv(a, b);
  }

  public static long floorMod(long a, long b) {
    return b == 0 ? 0 : Math.floorMod(a, b);
  }

  public static int eq(int a, int b) {
    return a == b ? 1 : 0;
  }

  public static int lt(int a, int b) {
    return a < b ? 1 : 0;
  }

  public static int le(int a, int b) {
    return a <= b ? 1 : 0;
  }

  public static int eq(long a, long b) {
    return a == b ? 1 : 0;
  }

  public static int lt(long a, long b) {
    return a < b ? 1 : 0;
  }

  public static int le(long a, long b) {
    return a <= b ? 1 : 0;
  }

  public static int eq(float a, float b) {
    return a == b ? 1 : 0;
  }

  public static int lt(float a, float b) {
    return a < b ? 1 : 0;
  }

  public static int le(float a, float b) {
    return a <= b ? 1 : 0;
  }

  public static int eq(double a, double b) {
    return a == b ? 1 : 0;
  }

  public static int lt(double a, double b) {
    return a < b ? 1 : 0;
  }

  public static int le(double a, double b) {
    return a <= b ? 1 : 0;
  }
}
