package dev.updraft.ir;

/** A form of the IR that can be shown as text. */
public interface Printable {
  void printTo(IrPrinter printer);

  default String toText() {
    IrPrinter printer = new IrPrinter();
    printTo(printer);
    return printer.toString();
  }
}
